//! Dropping the events that no extension of a pattern can use.

use std::ops::Range;

use rayon::prelude::*;

use super::joins::{Segments, count_bits};
use super::pack::RowPacker;
use super::vector::{Kernel, Vector};
use super::{BLOCK_BITS, Block, Matches, Projection, SEGMENT_ROWS, Shape, Slots, TILE_BITS, Tile};
use crate::query::Kernels;

/// The events to keep, and how many they are in each tile.
pub struct Live {
    mask: Vec<Block>,
    bits: Vec<u32>,
}

impl Live {
    pub fn blocks(&self) -> usize {
        self.bits.iter().map(|&bits| bits as usize).sum::<usize>().div_ceil(BLOCK_BITS)
    }
}

struct FindLive<'a>(&'a Projection, &'a Matches, &'a [u32]);

impl Kernel for FindLive<'_> {
    type Output = Live;

    #[inline(always)]
    fn run<V: Vector>(self) -> Live {
        let Self(projection, prefix, slots) = self;
        let shape = projection.shape;
        let mut live = Live {
            mask: vec![Block::default(); projection.blocks],
            bits: Vec::with_capacity(projection.tiles.len()),
        };
        for (tile, blocks) in projection.iter_tiles() {
            let mask = &mut live.mask[blocks.clone()];
            let ends = &if shape.is_plain() { &prefix.reach } else { &prefix.ends }[blocks];
            if shape.has_gaps() {
                // Shifts count events, so a segment can only lose its beginning.
                mask.fill(Block([u64::MAX; 8]));
            } else {
                mask.copy_from_slice(tile.row(SEGMENT_ROWS.0));
                for &slot in slots {
                    for (mask, item) in mask.iter_mut().zip(tile.row(shape.item_row(slot))) {
                        *mask = V::load(mask).or(V::load(item)).store();
                    }
                }
            }
            let mut segments = Segments::new(tile, SEGMENT_ROWS);
            let mut sequences = Segments::new(tile, shape.sequence_rows());
            for (block, (mask, ends)) in mask.iter_mut().zip(ends).enumerate() {
                let ends = V::load(ends);
                let ahead =
                    if shape.is_plain() { ends } else { segments.split(block, ends).0.or(ends) };
                let mut kept = ahead.and(V::load(mask));
                if shape.windows {
                    kept = kept.or(sequences.split(block, kept).1);
                }
                *mask = kept.store();
            }
            live.bits.push(count_bits::<V>(mask, mask));
        }
        live
    }
}

/// Packs the live bits of a run of tiles into one.
struct Pack<'a> {
    projection: &'a Projection,
    prefix: &'a Matches,
    slots: &'a [u32],
    live: &'a Live,
    tiles: Range<usize>,
    first_block: usize,
}

/// Packing a row is slow, so with one item to an event the items travel as fewer rows: one that
/// marks last occurrences, and the binary digits of each event's new slot plus one.
fn plane_count(shape: Shape, slots: usize) -> usize {
    if shape.itemsets { 0 } else { 2 + slots.max(1).ilog2() as usize }
}

#[inline(always)]
fn encode_planes<V: Vector>(shape: Shape, tile: &Tile, slots: &[u32], planes: &mut Vec<Block>) {
    if shape.itemsets {
        return;
    }
    planes.clear();
    planes.resize(plane_count(shape, slots.len()) * tile.blocks, Block::default());
    for (code, &slot) in (1_u32..).zip(slots) {
        let mut targets = code << 1 | 1;
        while targets != 0 {
            let plane = targets.trailing_zeros() as usize;
            targets &= targets - 1;
            let row = tile.row(shape.item_row(slot) + usize::from(plane == 0));
            for (plane, row) in planes[plane * tile.blocks..].iter_mut().zip(row) {
                *plane = V::load(plane).or(V::load(row)).store();
            }
        }
    }
}

#[inline(always)]
fn decode_planes<V: Vector>(shape: Shape, planes: &[Block], slots: usize, tile: &mut Tile) {
    let blocks = tile.blocks;
    let (lasts, digits) = planes.split_at(blocks);
    let rows = &mut tile.rows[shape.item_row(0) * blocks..];
    // Starts with all events under code 0, and splits every code by each digit in turn. Code 0
    // ends as the events without an item, and borrows a row that is written last.
    let row = |code: usize| {
        if code == 0 {
            blocks..2 * blocks
        } else {
            2 * (code - 1) * blocks..(2 * code - 1) * blocks
        }
    };
    rows[row(0)].fill(Block([u64::MAX; 8]));
    for (digit, plane) in digits.chunks(blocks).enumerate() {
        for code in (0..1 << digit).filter(|code| code + (1 << digit) <= slots) {
            let [zeros, ones] = rows
                .get_disjoint_mut([row(code), row(code + (1 << digit))])
                .expect("two codes have two rows");
            for ((zeros, ones), plane) in zeros.iter_mut().zip(ones).zip(plane) {
                let (events, plane) = (V::load(zeros), V::load(plane));
                (*zeros, *ones) =
                    (events.and(plane.xnor(V::zero())).store(), events.and(plane).store());
            }
        }
    }
    for rows in rows.chunks_exact_mut(2 * blocks) {
        let (item, last) = rows.split_at_mut(blocks);
        for ((item, last), lasts) in item.iter().zip(last).zip(lasts) {
            *last = V::load(item).and(V::load(lasts)).store();
        }
    }
}

impl Kernel for Pack<'_> {
    type Output = (Tile, Matches);

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self { projection, prefix, slots, live, tiles, mut first_block } = self;
        let (shape, bits) =
            (projection.shape, live.bits[tiles.clone()].iter().sum::<u32>() as usize);
        let mut packed = Tile::new(shape, slots.len(), bits);
        let row = || vec![Block::default(); packed.blocks];
        let mut matches =
            Matches { ends: if shape.itemsets { row() } else { Vec::new() }, reach: row() };
        let (mut packer, mut planes) = (RowPacker::default(), Vec::new());
        let mut packed_planes =
            vec![Block::default(); plane_count(shape, slots.len()) * packed.blocks];
        let mut discarded = row();
        for tile in &projection.tiles[tiles] {
            let blocks = first_block..first_block + tile.blocks;
            first_block = blocks.end;
            packer.set_mask::<V>(&live.mask[blocks.clone()]);
            encode_planes::<V>(shape, tile, slots, &mut planes);

            let packed_slot_count = if shape.itemsets { slots.len() } else { 0 };
            let item_rows = slots[..packed_slot_count]
                .iter()
                .flat_map(|&slot| [0, 1].map(|last| shape.item_row(slot) + last));
            let rows =
                (0..shape.rows(0)).chain(item_rows).zip(packed.rows.chunks_mut(packed.blocks));
            let mut jobs: Vec<(&[Block], &mut [Block])> = Vec::with_capacity(16);
            // The rows of first bits are derived afterwards.
            jobs.extend(
                rows.filter(|(row, _)| *row >= shape.shift_row(0) || row % 2 == 0)
                    .map(|(row, to)| (tile.row(row), to)),
            );
            jobs.extend(planes.chunks(tile.blocks).zip(packed_planes.chunks_mut(packed.blocks)));
            jobs.push((&prefix.reach[blocks.clone()], &mut matches.reach));
            if shape.itemsets {
                jobs.push((&prefix.ends[blocks], &mut matches.ends));
            }
            jobs.push((tile.row(0), &mut discarded));
            for [first, second] in jobs.as_chunks_mut().0 {
                packer.pack_rows::<V>([first.0, second.0], [first.1, second.1]);
            }
        }
        if !shape.itemsets {
            decode_planes::<V>(shape, &packed_planes, slots.len(), &mut packed);
        }
        packed.close(shape, bits);
        (packed, matches)
    }
}

impl Projection {
    /// How many rows a compaction to this many items packs.
    pub fn rows_to_pack(&self, items: usize) -> usize {
        self.shape.rows(if self.shape.itemsets { items } else { 0 })
            + plane_count(self.shape, items)
    }

    /// The events that can matter to extensions of `prefix` by the items in `slots`.
    pub fn find_live_events(&self, prefix: &Matches, slots: &Slots) -> Live {
        self.shape.simd.run(FindLive(self, prefix, &slots.items))
    }

    /// A projection of the live events alone, with this one's slots renumbered by `slots`, and `prefix` in it.
    pub fn compact(
        &self,
        prefix: &Matches,
        slots: &Slots,
        live: &Live,
        kernels: &Kernels,
    ) -> (Self, Matches) {
        let slots = &slots.items[..];
        let mut packs: Vec<Pack> = Vec::new();
        let mut free_bits = 0;
        for (index, ((_, blocks), &bits)) in self.iter_tiles().zip(&live.bits).enumerate() {
            if bits > free_bits {
                free_bits = bits.max(kernels.grain(TILE_BITS) as u32);
                packs.push(Pack {
                    projection: self,
                    prefix,
                    slots,
                    live,
                    tiles: index..index,
                    first_block: blocks.start,
                });
            }
            if let Some(pack) = packs.last_mut() {
                (pack.tiles.end, free_bits) = (index + 1, free_bits - bits);
            }
        }
        let run = |pack| self.shape.simd.run(pack);
        let tiles = if packs.len() > 2 {
            packs.into_par_iter().map(run).collect()
        } else {
            packs.into_iter().map(run).collect()
        };
        Self::assemble(self.shape, slots.len(), tiles)
    }
}
