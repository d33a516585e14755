//! Splitting work between threads.
//!
//! The pieces depend on the size of the work alone, never on the number of threads, so every result is the same to
//! the last bit on one thread and on many. Outside a thread pool the pieces run in turn.

use std::ops::Range;

use rayon::prelude::*;

/// Cycles of work, about 50 microseconds, that repay handing a piece to another thread.
const PIECE_CYCLES: usize = 200_000;

/// How many items of this cost in cycles make a piece; a multiple of eight, as the kernels like.
pub fn grain(item_cycles: usize) -> usize {
    (PIECE_CYCLES / item_cycles.max(1)).max(1).next_multiple_of(8)
}

fn in_pool() -> bool {
    rayon::current_thread_index().is_some()
}

pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if in_pool() { rayon::join(a, b) } else { (a(), b()) }
}

/// Where to cut `len` items in two, if both halves would be worth a thread.
fn cut(len: usize, grain: usize) -> Option<usize> {
    (len >= 2 * grain).then(|| (len / 2).next_multiple_of(8).min(len - 1).max(1))
}

/// Merges the results of `piece` pairwise, which also keeps rounding errors small.
pub fn reduce<T: Send>(
    range: Range<usize>,
    grain: usize,
    piece: &(impl Fn(Range<usize>) -> T + Sync),
    merge: &(impl Fn(&mut T, T) + Sync),
) -> T {
    let Some(half) = cut(range.len(), grain) else { return piece(range) };
    let middle = range.start + half;
    let (mut first, second) =
        join(|| reduce(range.start..middle, grain, piece, merge), || reduce(middle..range.end, grain, piece, merge));
    merge(&mut first, second);
    first
}

/// Calls `fill` on pieces of `out`, which holds `width` values for each item, with the items of that piece.
pub fn fill<T: Send>(out: &mut [T], width: usize, grain: usize, fill: impl Fn(Range<usize>, &mut [T]) + Sync) {
    let items = out.len() / width.max(1);
    let pieces = (items / grain).max(1);
    let size = items.div_ceil(pieces).max(1).next_multiple_of(8);
    let run = |(index, piece): (usize, &mut [T])| fill(index * size..index * size + piece.len() / width, piece);
    if pieces > 1 && in_pool() {
        out.par_chunks_mut(size * width).enumerate().for_each(run);
    } else {
        out.chunks_mut((size * width).max(1)).enumerate().for_each(run);
    }
}

/// Runs independent tasks, each worth a thread.
pub fn map<T: Send, U: Send>(tasks: Vec<T>, run: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
    if in_pool() {
        tasks.into_par_iter().with_max_len(1).map(run).collect()
    } else {
        tasks.into_iter().map(run).collect()
    }
}
