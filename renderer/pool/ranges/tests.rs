use super::*;

/// The gaps between these ranges, up to the end.
fn gaps(live: &[Allocation], end: u32) -> Vec<Range<u32>> {
    let mut ranges = Vec::from_iter(live.iter().map(Allocation::range).filter(|it| !it.is_empty()));
    ranges.extend([0..0, end..end]);
    ranges.sort_by_key(|range| (range.start, range.end));
    assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "an overlap");
    ranges.windows(2).map(|pair| pair[0].end..pair[1].start).filter(|gap| !gap.is_empty()).collect()
}

#[test]
fn every_request_takes_a_smallest_hole_and_the_buffer_ends_whole() {
    for (seed, most_bits, limit) in
        [(1, 4, 300), (2, 9, 20_000), (3, 19, u32::MAX), (4, 32, u32::MAX)]
    {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut buffer, mut live) = (RangeAllocator::new(limit), Vec::new());
        for _ in 0..4000 {
            let end = buffer.end();
            let holes = gaps(&live, end);
            let lengths = holes.iter().map(|hole| hole.len() as u32);
            assert!(
                buffer.blocks().filter(|block| !block.1).map(|block| block.0).eq(holes.clone())
            );
            assert_eq!(buffer.hole_count(), holes.len());
            assert_eq!(buffer.largest_hole(), lengths.clone().max().unwrap_or(0));
            assert_eq!(
                (buffer.free_units(), buffer.used_units()),
                (lengths.clone().sum(), end - lengths.clone().sum::<u32>())
            );

            if random.usize(..150) < live.len() {
                buffer.free(live.swap_remove(random.usize(..live.len()))).unwrap();
                continue;
            }
            let length = random.u32(..) >> random.u32(32 - most_bits..32);
            let given = buffer.allocate(length);
            let range = given.as_ref().map(Allocation::range);
            if let Some(best) = lengths.filter(|&hole| hole >= length).min().filter(|_| length > 0)
            {
                let start = range.unwrap().start;
                assert!(holes.contains(&(start..start + best)) && buffer.end() == end);
            } else if length > 0 {
                let start =
                    holes.last().filter(|hole| hole.end == end).map_or(end, |hole| hole.start);
                assert_eq!(
                    range,
                    start.checked_add(length).filter(|&it| it <= limit).map(|it| start..it)
                );
            }
            live.extend(given);
        }
        live.into_iter().for_each(|allocation| buffer.free(allocation).unwrap());
        assert_eq!(buffer.to_string(), format!("|F{}|", buffer.end()));
    }
}

#[test]
fn a_foreign_allocation_is_handed_back() {
    let [mut one, mut other] = [9, 9].map(RangeAllocator::new);
    let [mine, _theirs] = [&mut one, &mut other].map(|it| it.allocate(3).unwrap());
    let ForeignAllocation(mine) = other.free(mine).unwrap_err();
    one.free(mine).unwrap();
    assert_eq!([one.to_string(), other.to_string()], ["|FFF|", "|XXX|"]);
}
