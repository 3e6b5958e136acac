//! Dense ids for values of any kind.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use crate::chunks::Chunks;
use crate::database::ItemId;
use crate::memory;
use crate::parallel::{GRAIN, split, split_evenly};

/// An id for each row, counting from 0.
pub struct Interned {
    /// The id of each row.
    pub ids: Vec<u32>,
    /// For each id, a row that holds it.
    pub examples: Vec<u32>,
}

impl Interned {
    /// Makes one id of those that `same`, which has a row for each of these ids, does not tell apart.
    pub fn merge(&mut self, same: &Self) {
        if same.examples.len() < self.examples.len() {
            remap_ids(&mut self.ids, &same.ids);
            self.examples = same.examples.iter().map(|&id| self.examples[id as usize]).collect();
        }
    }
}

/// Open addressing, kept at most a quarter full so that nearly every look-up takes one probe.
struct Table<K> {
    /// An id plus one, or zero where empty.
    slots: Vec<u32>,
    keys: Vec<K>,
    examples: Vec<u32>,
    hasher: RandomState,
}

impl<K: Hash + Eq + Copy> Table<K> {
    fn new() -> Self {
        let hasher = RandomState::default();
        Self { slots: vec![0; 1 << 12], keys: Vec::new(), examples: Vec::new(), hasher }
    }

    /// Where the search for `key` ends: at its id, or at an empty slot.
    #[inline(always)]
    fn probe(&self, key: K) -> (usize, u32) {
        let mask = self.slots.len() - 1;
        let mut slot = self.hasher.hash_one(key) as usize & mask;
        loop {
            let entry = self.slots[slot];
            if entry == 0 || self.keys[entry as usize - 1] == key {
                return (slot, entry);
            }
            slot = (slot + 1) & mask;
        }
    }

    #[inline(always)]
    fn get_or_insert(&mut self, key: K, row: u32) -> u32 {
        match self.probe(key) {
            (slot, 0) => self.insert(slot, key, row),
            (_, entry) => entry - 1,
        }
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, key: K, row: u32) -> u32 {
        memory::push(&mut self.keys, key);
        memory::push(&mut self.examples, row);
        let key_count = self.keys.len();
        self.slots[slot] = key_count as u32;
        if key_count * 4 > self.slots.len() {
            self.slots = memory::zeros(self.slots.len() * if key_count < 1 << 16 { 8 } else { 2 });
            for id in 0..key_count {
                let (slot, _) = self.probe(self.keys[id]);
                self.slots[slot] = id as u32 + 1;
            }
        }
        key_count as u32 - 1
    }
}

/// Numbers the keys that the chunks give for their rows, in order of first appearance.
pub fn intern<K>(keys: &Chunks<impl Fn(usize) -> K + Sync>) -> Interned
where
    K: Hash + Eq + Copy + Send + Sync,
{
    let parts = split_evenly(keys.rows(), GRAIN, 1);
    let mut ids = memory::zeros(keys.rows());
    let mut slices = split(&mut ids, parts.iter().map(|part| part.len()));
    let mut tables: Vec<Table<K>> = (slices.par_iter_mut().zip(&parts))
        .map(|(ids, part)| {
            let mut table = Table::new();
            for (key, rows, offset) in keys.pieces(part.clone()) {
                let ids = &mut ids[offset + rows.start - part.start..][..rows.len()];
                for (id, row) in ids.iter_mut().zip(rows) {
                    *id = table.get_or_insert(key(row), (offset + row) as u32);
                }
            }
            table
        })
        .collect();

    let mut all = tables.remove(0);
    for (table, ids) in tables.iter().zip(&mut slices[1..]) {
        // Looking up is parallel; only the keys that are new are added one by one.
        let mut new_ids: Vec<u32> =
            table.keys.par_iter().with_min_len(1024).map(|&key| all.probe(key).1).collect();
        for (local, id) in new_ids.iter_mut().enumerate() {
            *id = id
                .checked_sub(1)
                .unwrap_or_else(|| all.get_or_insert(table.keys[local], table.examples[local]));
        }
        remap_ids(ids, &new_ids);
    }
    Interned { ids, examples: all.examples }
}

/// As `intern`, but in order of value if all are small, which needs no hashing and leaves sorted
/// events sorted.
pub fn intern_integers<T>(values: &Chunks<impl Fn(usize) -> T + Sync>) -> Interned
where
    T: Hash + Eq + Copy + Send + Sync + TryInto<usize>,
{
    let limit = values.rows().clamp(1 << 16, 1 << 22);
    let parts = split_evenly(values.rows(), GRAIN, 1);
    let mut ids = memory::zeros(values.rows());
    let slices = split(&mut ids, parts.iter().map(|part| part.len()));
    let mark = |(ids, part): (&mut [u32], Range<usize>)| {
        // For each value, a row that holds it, plus one.
        let mut seen = Vec::new();
        for (value, rows, offset) in values.pieces(part.clone()) {
            for (id, row) in ids[offset + rows.start - part.start..].iter_mut().zip(rows) {
                let value = value(row).try_into().unwrap_or(limit);
                if value >= seen.len() {
                    seen.resize((value < limit).then(|| (value + 1).next_power_of_two())?, 0);
                }
                (*id, seen[value]) = (value as u32, (offset + row + 1) as u32);
            }
        }
        Some(seen)
    };
    let Some(seen) = (slices, parts).into_par_iter().map(mark).collect::<Option<Vec<_>>>() else {
        return intern(values);
    };
    let mut examples = Vec::new();
    let new_ids: Vec<u32> = (0..seen.iter().map(Vec::len).max().unwrap_or(0))
        .map(|value| {
            let id = examples.len() as u32;
            examples.extend(seen.iter().find_map(|seen| seen.get(value)?.checked_sub(1)));
            id
        })
        .collect();
    remap_ids(&mut ids, &new_ids);
    Interned { ids, examples }
}

fn remap_ids(ids: &mut [u32], new_ids: &[u32]) {
    ids.par_chunks_mut(GRAIN)
        .for_each(|ids| ids.iter_mut().for_each(|id| *id = new_ids[*id as usize]));
}

/// Sorts `ids` by their distinct texts. Compares eight bytes at a time, as names share long prefixes.
pub fn sort_by_bytes<'a>(ids: &mut [ItemId], text: impl Fn(ItemId) -> &'a [u8] + Sync) {
    fn sort<'a>(
        keyed: &mut [(u64, ItemId)],
        skip: usize,
        text: &(impl Fn(ItemId) -> &'a [u8] + Sync),
    ) {
        if keyed.len() < 4 || skip >= 64 {
            return keyed.sort_unstable_by_key(|&(_, id)| text(id));
        }
        for (key, id) in keyed.iter_mut() {
            let suffix = text(*id).get(skip..).unwrap_or_default();
            *key = match suffix.first_chunk() {
                Some(&word) => u64::from_be_bytes(word),
                None => suffix
                    .iter()
                    .zip((0..8).rev())
                    .map(|(&byte, byte_index)| u64::from(byte) << (8 * byte_index))
                    .sum(),
            };
        }
        keyed.sort_unstable_by_key(|&(key, _)| key);
        let large = keyed.len() > 2048;
        let ties = keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|tie| tie.len() > 1);
        if large {
            ties.collect::<Vec<_>>().into_par_iter().for_each(|tie| sort(tie, skip + 8, text));
        } else {
            ties.for_each(|tie| sort(tie, skip + 8, text));
        }
    }
    let mut keyed: Vec<(u64, ItemId)> = ids.iter().map(|&id| (0, id)).collect();
    sort(&mut keyed, 0, &text);
    ids.iter_mut().zip(keyed).for_each(|(id, (_, sorted))| *id = sorted);
}
