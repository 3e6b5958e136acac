//! Random databases and queries, through every kernel, against a miner written from the definitions.

use std::collections::{BTreeMap, BTreeSet};

use spade::{
    Constraints, Control, Database, Filters, ItemId, Join, Keep, Kernels, Keys, NO_ITEM, Part,
    Query, Rows, Simd, Ties, Trie, evidence,
};

type Pattern = Vec<Vec<u32>>;
type Sequence = Vec<(i64, BTreeSet<u32>)>;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as u32 % bound
    }

    fn sometimes<T>(&mut self, one_in: u32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(one_in) == 0).then(|| make(self))
    }

    fn sequences(&mut self, count: u32, events: u32, items: u32) -> Vec<Sequence> {
        let (size, stride) = (1 + self.below(2) * self.below(3), 1 + 2 * self.below(2));
        let mut sequences: Vec<Sequence> = Vec::new();
        for _ in 0..count {
            let mut time = i64::from(self.below(5)) - 2;
            let event = |random: &mut Self| {
                time += 1 + i64::from(random.below(stride));
                (time, (0..=random.below(size)).map(|_| random.below(items)).collect())
            };
            let mut event = event;
            // Copies make patterns that are not closed.
            let copy = sequences.last().filter(|_| self.below(4) == 0).cloned();
            sequences.push(
                copy.unwrap_or_else(|| (0..self.below(events + 1)).map(|_| event(self)).collect()),
            );
        }
        sequences
    }

    fn constraints(&mut self, scale: u32) -> Constraints {
        let mut bound =
            |one_in, most| self.sometimes(one_in, |random| u64::from(random.below(most * scale)));
        Constraints {
            min_gap: bound(4, 4),
            max_gap: bound(3, 7),
            max_window: bound(4, 9),
            max_skip: bound(4, 3),
        }
    }

    fn query(&mut self, sequences: u32, items: u32) -> Query {
        let keep =
            [Keep::All, Keep::Closed, Keep::Maximal, Keep::Generator][self.below(4) as usize];
        let top_k = self.sometimes(4, |random| 1 + u64::from(random.below(20)));
        let top_k = top_k.filter(|_| keep != Keep::Maximal);
        let ties = [Ties::Keep, Ties::Cut][self.below(2) as usize];
        let min_count = 1 + self.below(if top_k.is_some() { 2 } else { 1 + sequences / 2 });
        let mut some_items = || {
            self.sometimes(5, |random| {
                (0..=random.below(2)).map(|_| ItemId(random.below(items))).collect()
            })
        };
        let (contains, starts_with, ends_with, exclude) =
            (some_items(), some_items(), some_items(), some_items());
        let min_length = self.sometimes(6, |random| random.below(6)).unwrap_or(0);
        Query {
            constraints: self.constraints(1),
            max_length: self.sometimes(4, |random| 1 + random.below(4)),
            max_size: self.sometimes(4, |random| 1 + random.below(2)),
            keep,
            filters: Filters {
                min_length,
                contains: contains.unwrap_or_default(),
                starts_with,
                ends_with,
                exclude: exclude.unwrap_or_default(),
            },
            top_k,
            ties,
            ..Query::new(min_count)
        }
    }
}

fn build_database(sequences: &[Sequence], items: u32, random: &mut Random) -> Database {
    let mut rows: Vec<(usize, i64, u32)> = Vec::new();
    for (id, sequence) in sequences.iter().enumerate() {
        rows.extend(sequence.is_empty().then_some((id, 0, NO_ITEM)));
        rows.extend(
            sequence
                .iter()
                .flat_map(|(time, event)| event.iter().map(move |&item| (id, *time, item))),
        );
    }
    if random.below(3) == 0 {
        // Repeats some rows out of order, behind all sequences' first appearances.
        let repeats: Vec<_> =
            (0..rows.len()).map(|_| rows[random.below(rows.len() as u32) as usize]).collect();
        rows.extend(repeats);
    }
    let times: Vec<i64> = rows.iter().map(|row| row.1).collect();
    let size = 1 + random.below(2 * rows.len() as u32 + 1) as usize;
    let chunks = rows.chunks(size).zip(times.chunks(size)).map(|(rows, times)| {
        (Keys { sequence: |row: usize| rows[row].0, times: Some(times) }, rows.len())
    });
    Database::new(Rows {
        keys: chunks.collect(),
        items: rows.iter().map(|row| row.2).collect(),
        item_count: items as usize,
    })
}

/// The earliest match, which also ends first.
fn first_match(
    pattern: &[Vec<u32>],
    sequence: &Sequence,
    bounds: Constraints,
    times: &mut Vec<i64>,
) -> bool {
    let Some((element, rest)) = pattern.split_first() else { return true };
    for (time, event) in sequence {
        let fits = times.first().zip(times.last()).is_none_or(|(first, last)| {
            let gap = (time - last) as u64;
            let skipped = sequence.iter().filter(|event| *last < event.0 && event.0 < *time);
            time > last
                && skipped.count() as u64 <= bounds.max_skip.unwrap_or(u64::MAX)
                && gap >= bounds.min_gap.unwrap_or(0)
                && gap <= bounds.max_gap.unwrap_or(u64::MAX)
                && (time - first) as u64 <= bounds.max_window.unwrap_or(u64::MAX)
        });
        if fits && element.iter().all(|item| event.contains(item)) {
            times.push(*time);
            if first_match(rest, sequence, bounds, times) {
                return true;
            }
            times.pop();
        }
    }
    false
}

fn count_matches(pattern: &[Vec<u32>], sequences: &[Sequence], bounds: Constraints) -> u32 {
    sequences
        .iter()
        .filter(|sequence| first_match(pattern, sequence, bounds, &mut Vec::new()))
        .count() as u32
}

fn find_frequent(
    sequences: &[Sequence],
    items: u32,
    query: &Query,
    min_count: u32,
) -> BTreeMap<Pattern, u32> {
    let (mut result, mut open) = (BTreeMap::new(), vec![Pattern::new()]);
    while let Some(pattern) = open.pop() {
        for (item, new_element) in (0..items).flat_map(|item| [(item, false), (item, true)]) {
            let mut longer = pattern.clone();
            longer.extend(new_element.then(Vec::new));
            let Some(last) = longer.last_mut().filter(|last| last.last() < Some(&item)) else {
                continue;
            };
            last.push(item);
            if last.len() as u32 <= query.max_size.unwrap_or(99)
                && longer.len() as u32 <= query.max_length.unwrap_or(99)
            {
                let count = count_matches(&longer, sequences, query.constraints);
                if count >= min_count {
                    result.insert(longer.clone(), count);
                    open.push(longer);
                }
            }
        }
    }
    result
}

fn extends(larger: &[Vec<u32>], smaller: &[Vec<u32>], contiguous: bool) -> bool {
    let within = |small: &Vec<u32>, large: &Vec<u32>| small.iter().all(|item| large.contains(item));
    let mut rest = larger.iter();
    larger != smaller
        && if contiguous {
            larger
                .windows(smaller.len())
                .any(|run| smaller.iter().zip(run).all(|(small, large)| within(small, large)))
        } else {
            smaller.iter().all(|small| rest.any(|large| within(small, large)))
        }
}

fn compute_expected(sequences: &[Sequence], items: u32, query: &Query) -> BTreeMap<Pattern, u32> {
    let Filters { min_length, contains, starts_with, ends_with, exclude } = &query.filters;
    let mut passing = find_frequent(sequences, items, query, query.min_count);
    passing.retain(|pattern, _| {
        let has_one = |accepted: &Option<Vec<ItemId>>, element: &[u32]| {
            accepted.as_ref().is_none_or(|items| items.iter().any(|item| element.contains(&item.0)))
        };
        contains.iter().all(|item| pattern.concat().contains(&item.0))
            && !exclude.iter().any(|item| pattern.concat().contains(&item.0))
            && has_one(starts_with, &pattern[0])
            && has_one(ends_with, &pattern[pattern.len() - 1])
    });
    let (mut listed, contiguous) = (passing.clone(), query.constraints.has_step_limit());
    listed.retain(|pattern, count| {
        let dominates = |(other, other_count): (&Pattern, &u32)| match query.keep {
            Keep::All => false,
            Keep::Closed => other_count == count && extends(other, pattern, contiguous),
            Keep::Maximal => extends(other, pattern, contiguous),
            Keep::Generator => other_count == count && extends(pattern, other, contiguous),
        };
        pattern.len() as u32 >= *min_length && !passing.iter().any(dominates)
    });
    if let Some(k) = query.top_k {
        let compute_rank = |pattern: &Pattern, count: u32| {
            let steps = pattern.iter().flat_map(|items| items.iter().map(|&i| (i, i == items[0])));
            let steps: Vec<_> = steps.filter(|_| query.ties == Ties::Cut).collect();
            (u32::MAX - count, steps.len(), steps)
        };
        let mut ranks = Vec::from_iter(listed.iter().map(|(p, &count)| compute_rank(p, count)));
        ranks.sort_unstable();
        if let Some(last) = ranks.get(k as usize - 1) {
            listed.retain(|pattern, count| compute_rank(pattern, *count) <= *last);
        }
    }
    listed
}

fn list_patterns(trie: &Trie, part: Part) -> Vec<Pattern> {
    let flat = trie.flatten(&Vec::from_iter(trie.items.iter().map(|item| item.0)), part);
    let element = |index: i64| {
        flat.values
            [flat.elements[index as usize] as usize..flat.elements[index as usize + 1] as usize]
            .to_vec()
    };
    flat.patterns.windows(2).map(|range| (range[0]..range[1]).map(element).collect()).collect()
}

fn list_counts(trie: &Trie) -> Vec<(Pattern, u32)> {
    list_patterns(trie, Part::Whole).into_iter().zip(trie.counts()).collect()
}

fn mine(db: &Database, query: &Query, kernels: Kernels) -> Trie {
    spade::mine(
        db,
        &Query { kernels, ..query.clone() },
        &|items| items.sort_unstable(),
        &Control::default(),
    )
    .unwrap()
}

fn list_kernels() -> Vec<Kernels> {
    let mut all = Vec::new();
    for always_split in [false, true] {
        let baseline = Kernels { always_split, ..Kernels::default() };
        all.extend([
            baseline,
            Kernels { join: Join::Scan, ..baseline },
            Kernels { always_prune: true, ..baseline },
        ]);
        all.extend(Simd::available().flat_map(|simd| {
            [Join::Bitmap, Join::Mixed].map(|join| Kernels { join, simd, ..baseline })
        }));
    }
    all
}

/// `SEEDS=100000 cargo test --release` searches further.
fn get_seeds(baseline: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS")
        .map_or(baseline, |seeds| seeds.parse::<u64>().unwrap() * baseline / 1500)
}

fn generate_case(seed: u64) -> (Random, u32, Vec<Sequence>, Query) {
    let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (count, items) = (random.below(8), 2 + random.below(3) + 8 * (random.below(4) / 3));
    let mut sequences = random.sequences(count, 10, items);
    for sequence in &mut sequences {
        while sequence.iter().map(|event| event.1.len()).sum::<usize>() > 10 {
            sequence.pop();
        }
    }
    let query = random.query(count, items);
    (random, items, sequences, query)
}

#[test]
fn every_kernel_lists_what_the_definitions_say() {
    for seed in get_seeds(1500) {
        let (mut random, items, sequences, query) = generate_case(seed);
        let db = build_database(&sequences, items, &mut random);
        let baseline = list_counts(&mine(&db, &query, Kernels::default()));
        let context = format!("seed {seed}: {query:?} on {sequences:?}");
        assert_eq!(
            BTreeMap::from_iter(baseline.clone()),
            compute_expected(&sequences, items, &query),
            "{context}"
        );
        for kernels in list_kernels() {
            assert_eq!(
                list_counts(&mine(&db, &query, kernels)),
                baseline,
                "{kernels:?}, {context}"
            );
        }
    }
}

#[test]
fn evidence_follows_the_definitions() {
    let control = &Control::default();
    for seed in get_seeds(600) {
        let (mut random, items, sequences, query) = generate_case(seed);
        let (db, bounds) = (build_database(&sequences, items, &mut random), query.constraints);
        let kernels = list_kernels()[seed as usize % list_kernels().len()];
        let trie = mine(&db, &query, kernels);
        let listed = list_patterns(&trie, Part::Whole);

        let others = random.sequences(6, 8, items);
        let counted = evidence::recount(
            &trie,
            &build_database(&others, items, &mut random),
            trie.items.clone(),
            kernels,
            control,
        )
        .unwrap();
        assert!(
            counted
                .counts()
                .eq(listed.iter().map(|pattern| count_matches(pattern, &others, bounds))),
            "seed {seed}"
        );

        let result = evidence::find_occurrences(
            &trie,
            &Vec::from_iter(0..listed.len() as u32),
            &db,
            kernels,
            control,
        )
        .unwrap();
        let times = result
            .offsets
            .windows(2)
            .map(|range| result.times[range[0] as usize..range[1] as usize].to_vec());
        let mut matches = Vec::new();
        for ((row, pattern), (id, sequence)) in
            (0..).zip(&listed).flat_map(|row| (0..).zip(&sequences).map(move |id| (row, id)))
        {
            let mut times = Vec::new();
            matches.extend(
                first_match(pattern, sequence, bounds, &mut times).then_some(((row, id), times)),
            );
        }
        assert_eq!(
            Vec::from_iter(
                result.patterns.iter().copied().zip(result.sequences.iter().copied()).zip(times)
            ),
            matches,
            "seed {seed}"
        );

        let rules = evidence::count_rules(&trie, &db, kernels, control).unwrap();
        let counts = |part| {
            Vec::from_iter(
                list_patterns(&rules.trie, part)
                    .iter()
                    .map(|side| count_matches(side, &sequences, bounds)),
            )
        };
        assert_eq!(
            (&rules.antecedents, &rules.consequents),
            (&counts(Part::Antecedent), &counts(Part::Consequent)),
            "seed {seed}"
        );
        let all: Vec<_> = list_counts(&rules.trie).into_iter().zip(rules.antecedents).collect();
        let redundant = all.iter().map(|((rule, count), antecedent)| {
            all.iter().any(|((other, other_count), other_antecedent)| {
                let contiguous = bounds.has_step_limit();
                let (rule_antecedent, general) =
                    (&rule[..rule.len() - 1], &other[..other.len() - 1]);
                let antecedent_suffix = if contiguous {
                    &rule_antecedent[rule_antecedent.len().saturating_sub(general.len())..]
                } else {
                    rule_antecedent
                };
                let more_general = rule_antecedent != general
                    && (antecedent_suffix == general
                        || extends(antecedent_suffix, general, contiguous));
                rule.last() == other.last()
                    && more_general
                    && other_count * antecedent >= count * other_antecedent
            })
        });
        assert_eq!(
            evidence::find_redundant_rules(&rules.trie, control).unwrap(),
            Vec::from_iter(redundant),
            "seed {seed}"
        );
    }
}

/// Borrows and shifts that cross words, blocks and tiles need more data than the oracle can take.
#[test]
fn kernels_agree_on_long_sequences() {
    for seed in get_seeds(40) {
        let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (events, scale) = [(30, 1), (200, 6), (1500, 30)][seed as usize % 3];
        let items = 4 + events / 20;
        let sequences = random.sequences(20_000 / events, events, items);
        let db = build_database(&sequences, items, &mut random);
        let query = Query {
            constraints: random.constraints(scale),
            max_length: Some(4),
            max_size: Some(2),
            top_k: Some(150),
            keep: [Keep::All, Keep::All, Keep::Closed, Keep::Generator]
                [if events == 30 { seed as usize % 4 } else { 0 }],
            ..Query::new(1)
        };
        let query = Query { max_length: Some(if events > 200 { 2 } else { 4 }), ..query };
        let by_scan =
            list_counts(&mine(&db, &query, Kernels { join: Join::Scan, ..Kernels::default() }));
        assert!(!by_scan.is_empty());
        for kernels in list_kernels() {
            assert_eq!(
                list_counts(&mine(&db, &query, kernels)),
                by_scan,
                "seed {seed}: {kernels:?}, {query:?}"
            );
        }
    }
}
