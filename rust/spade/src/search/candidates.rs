//! Which extensions of a class's members are worth counting in a projection.

use std::cell::RefCell;

use super::traversal::{Path, Traversal};
use crate::bitmap::{Candidates, Slots};
use crate::parallel::split;
use crate::scan::{AllowedSteps, Member};
use crate::trie::Step;

/// The frequent extensions of each member of the class above, where they were counted.
pub type Siblings<'a> = &'a (dyn Fn(Step) -> Option<&'a [Member]> + Sync);

/// The counted extensions of the sibling that ends in `member`'s item, as `member` does below `path`.
#[inline]
pub fn get_sibling_extensions<'a>(
    siblings: Siblings<'a>,
    path: &Path,
    member: &Member,
) -> Option<&'a [Member]> {
    siblings(Step::new(
        member.step.item(),
        member.step.is_new_element() || path.step.is_new_element(),
    ))
}

/// The extensions to try, for each member in turn.
#[derive(Default)]
pub struct Pairs {
    pub extensions: Vec<Member>,
    lengths: Vec<usize>,
}

impl Pairs {
    /// Without `max_gap`, P·x·y is frequent only if P·x and P·y are, and x·y after P's own prefix.
    pub fn among_siblings(
        traversal: &Traversal,
        path: &Path,
        members: &[Member],
        siblings: Siblings,
    ) -> Self {
        thread_local!(static SLOTS: RefCell<Vec<u32>> = RefCell::default());
        SLOTS.with_borrow_mut(|step_slots| {
            // For each step that is a member, its slot plus one.
            step_slots.resize(step_slots.len().max(2 * traversal.layout.item_count), 0);
            members
                .iter()
                .for_each(|member| step_slots[member.step.index()] = member.len_or_slot + 1);
            let pairs =
                Self::collect(traversal, path, members, |member, allowed_steps, extensions| {
                    let Some(sibling_children) = get_sibling_extensions(siblings, path, member)
                    else {
                        return Self::append_all(members, member, allowed_steps, false, extensions);
                    };
                    let mut len = extensions.len();
                    extensions.resize(len + sibling_children.len(), Member::default());
                    for &Member { step, .. } in sibling_children {
                        let member_step = Step::new(
                            step.item(),
                            step.is_new_element() | member.step.is_new_element(),
                        );
                        let len_or_slot = step_slots[member_step.index()];
                        extensions[len] =
                            Member { step, count: 0, len_or_slot: len_or_slot.wrapping_sub(1) };
                        len += usize::from((len_or_slot != 0) & allowed_steps.allows(step));
                    }
                    extensions.truncate(len);
                });
            members.iter().for_each(|member| step_slots[member.step.index()] = 0);
            pairs
        })
    }

    /// Under `max_gap` an inner element cannot be dropped, so any item that lies `ahead` may follow.
    pub fn from_items(
        traversal: &Traversal,
        path: &Path,
        members: &[Member],
        ahead: &[Member],
    ) -> Self {
        Self::collect(traversal, path, members, |member, allowed_steps, extensions| {
            Self::append_all(ahead, member, allowed_steps, true, extensions)
        })
    }

    /// Appends the items of `others` to `member` in both ways that `allowed_steps` allows.
    fn append_all(
        others: &[Member],
        member: &Member,
        allowed_steps: AllowedSteps,
        any_kind: bool,
        extensions: &mut Vec<Member>,
    ) {
        for &Member { step, len_or_slot, .. } in others {
            let shares_element = any_kind || step.is_new_element() == member.step.is_new_element();
            if allowed_steps.same_element && shares_element && step.item() > member.step.item() {
                extensions.push(Member {
                    step: Step::same_element(step.item()),
                    count: 0,
                    len_or_slot,
                });
            }
            if allowed_steps.new_element && step.is_new_element() {
                extensions.push(Member { step, count: 0, len_or_slot });
            }
        }
    }

    #[inline]
    fn collect(
        traversal: &Traversal,
        path: &Path,
        members: &[Member],
        mut add: impl FnMut(&Member, AllowedSteps, &mut Vec<Member>),
    ) -> Self {
        let mut pairs =
            Self { extensions: Vec::with_capacity(64), lengths: Vec::with_capacity(members.len()) };
        for member in members {
            let (child, before) = (traversal.extend_path(path, member), pairs.extensions.len());
            if traversal.may_list(&child) {
                crate::memory::reserve(&mut pairs.extensions, 2 * members.len());
                add(member, traversal.get_allowed_steps(&child), &mut pairs.extensions);
            }
            pairs.lengths.push(pairs.extensions.len() - before);
        }
        pairs
    }

    /// Slots for the items, up to `highest`, that counting these pairs and all below them needs.
    pub fn assign_slots(&self, members: &[Member], ahead: &[Member], highest: usize) -> Slots {
        let extended = members
            .iter()
            .zip(&self.lengths)
            .filter_map(|(member, &length)| (length > 0).then_some(member));
        Slots::new(
            highest,
            extended.chain(ahead).chain(&self.extensions).map(|member| member.len_or_slot),
        )
    }

    pub fn split_by_member(&mut self, members: &[Member]) -> Vec<Candidates<'_>> {
        let lists = split(&mut self.extensions, self.lengths.iter().copied());
        members
            .iter()
            .zip(lists)
            .map(|(&member, extensions)| Candidates::new(member, extensions))
            .collect()
    }
}
