//! Which patterns are listed, and which branches can hold none of them.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::traversal::Path;
use crate::database::{Database, ItemId};
use crate::query::Filters;
use crate::scan::Member;

const REQUIRED: u8 = 1;
const STARTS: u8 = 2;
const ENDS: u8 = 4;

/// The conditions of the filters that a pattern meets.
#[derive(Clone, Copy, Default, Hash)]
pub struct FilterState {
    /// The number of required items in it, and a hash of their set.
    required: u32,
    required_hash: u64,
    starts: bool,
    ends: bool,
}

pub struct Filter {
    pub min_length: u32,
    roles: Vec<u8>,
    required: u32,
    /// The highest item that may start a pattern.
    last_starter: Option<u32>,
}

impl Filter {
    /// The filter over the numbering of `items`, or `None` if every pattern passes.
    /// `items` has no excluded item. `min_length` replaces that of `filters`.
    pub fn new(
        filters: &Filters,
        min_length: u32,
        items: &[ItemId],
        item_count: usize,
    ) -> Option<Self> {
        let Filters { contains, starts_with, ends_with, .. } = filters;
        if min_length <= 1 && contains.is_empty() && starts_with.is_none() && ends_with.is_none() {
            return None;
        }
        let everywhere =
            STARTS * u8::from(starts_with.is_none()) + ENDS * u8::from(ends_with.is_none());
        let mut roles = vec![everywhere; item_count];
        for (role, listed) in
            [(REQUIRED, Some(contains)), (STARTS, starts_with.as_ref()), (ENDS, ends_with.as_ref())]
        {
            for &item in listed.into_iter().flatten() {
                roles.get_mut(item.index()).into_iter().for_each(|roles| *roles |= role);
            }
        }
        let mut required = contains.clone();
        required.sort_unstable();
        required.dedup();
        let roles: Vec<u8> = items.iter().map(|&item| roles[item.index()]).collect();
        let last_starter =
            roles.iter().rposition(|role| role & STARTS != 0).map(|item| item as u32);
        Some(Self { min_length, roles, required: required.len() as u32, last_starter })
    }

    fn has_role(&self, item: u32, role: u8) -> bool {
        self.roles[item as usize] & role != 0
    }

    fn is_newly_required(&self, path: &Path, item: u32) -> bool {
        self.has_role(item, REQUIRED) && path.steps().all(|step| step.item() != item)
    }

    /// The filter state of `parent` extended by `member`.
    pub fn extend(&self, parent: &Path, member: &Member) -> FilterState {
        let (before, item, new_element) =
            (parent.filter_state, member.step.item(), member.step.is_new_element());
        let in_first_element = parent.length + u32::from(new_element) == 1;
        let is_required = self.is_newly_required(parent, item);
        FilterState {
            required: before.required + u32::from(is_required),
            required_hash: before.required_hash
                ^ if is_required { FixedState::default().hash_one(item) } else { 0 },
            starts: before.starts || (in_first_element && self.has_role(item, STARTS)),
            ends: (before.ends && !new_element) || self.has_role(item, ENDS),
        }
    }

    pub fn passes(&self, path: &Path) -> bool {
        let FilterState { required, starts, ends, .. } = path.filter_state;
        required == self.required && starts && ends && path.length >= self.min_length
    }

    /// Whether the pattern or an extension may pass, judged by the pattern alone.
    pub fn may_pass(&self, path: &Path, itemsets: bool) -> bool {
        let may_start = itemsets && path.length == 1 && Some(path.step.item()) < self.last_starter;
        path.filter_state.starts || may_start
    }

    /// Whether an extension may pass that adds only items among `ahead`, sorted by item.
    pub fn may_pass_with(&self, path: &Path, ahead: &[Member]) -> bool {
        let items = || {
            ahead.chunk_by(|a, b| a.step.item() == b.step.item()).map(|same| same[0].step.item())
        };
        let missing = (self.required - path.filter_state.required) as usize;
        (missing == 0
            || items().filter(|&item| self.is_newly_required(path, item)).count() == missing)
            && (path.filter_state.ends || items().any(|item| self.has_role(item, ENDS)))
    }

    /// The work of searching the paths near `path` for required items, which is linear in depth.
    pub fn estimate_path_work(&self, path: &Path) -> u64 {
        u64::from(path.depth) * u64::from(self.required.min(8)) * 8
    }

    /// Whether an extension needs some item to lie ahead.
    pub fn looks_ahead(&self, path: &Path) -> bool {
        path.filter_state.required < self.required || !path.filter_state.ends
    }
}

/// How many rows of each sequence a listed pattern can use, if the filters narrow that.
/// None is needed after the last event that can end one.
pub fn create_extent<'a>(
    db: &'a Database,
    filters: &'a Filters,
) -> Option<impl Fn(usize) -> usize + Sync + 'a> {
    let Filters { contains, starts_with, ends_with, .. } = filters;
    let sorted = |items: &Option<Vec<ItemId>>| {
        items.clone().map(|mut items| {
            items.sort_unstable();
            items
        })
    };
    let (starters, enders) = (sorted(starts_with), sorted(ends_with));
    (!contains.is_empty() || starters.is_some() || enders.is_some()).then_some(
        move |sequence: usize| {
            let rows = db.rows(sequence);
            let items = &db.items[rows.clone()];
            let last_of = |accepted: &Option<Vec<ItemId>>| {
                items.iter().rposition(|item| {
                    accepted
                        .as_ref()
                        .is_none_or(|accepted| accepted.binary_search(&ItemId(*item)).is_ok())
                })
            };
            match last_of(&enders) {
                Some(last)
                    if last_of(&starters).is_some()
                        && contains.iter().all(|item| items.contains(&item.0)) =>
                {
                    let time = db.time(sequence, rows.start + last);
                    let unused = |row: &usize| db.time(sequence, rows.start + row) > time;
                    (last..items.len()).find(unused).unwrap_or(items.len())
                }
                _ => 0,
            }
        },
    )
}
