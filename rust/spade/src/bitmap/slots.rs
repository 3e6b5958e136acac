//! Dense numbers for the items that a projection holds.

pub struct Slots {
    pub(super) of_item: Vec<u32>,
    /// The item in each slot.
    pub(super) items: Vec<u32>,
}

impl Slots {
    pub(super) const NONE: u32 = u32::MAX;

    /// Slots for the distinct values of `items`, which are at most `highest`.
    pub fn new(highest: usize, items: impl IntoIterator<Item = u32>) -> Self {
        let mut slots =
            Self { of_item: vec![Self::NONE; highest + 1], items: Vec::with_capacity(32) };
        for item in items {
            if slots.of_item[item as usize] == Self::NONE {
                slots.of_item[item as usize] = slots.items.len() as u32;
                slots.items.push(item);
            }
        }
        slots
    }

    #[inline]
    pub fn get(&self, item: u32) -> u32 {
        self.of_item[item as usize]
    }

    pub fn items(&self) -> &[u32] {
        &self.items
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }
}
