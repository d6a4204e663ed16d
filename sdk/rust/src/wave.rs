//! Operations among the lanes of a wave. Every lane that has not ended must make the same call.

use crate::operations;
use core::mem::MaybeUninit;

const ALL_LANES: u64 = u64::MAX;

/// The number of lanes in a wave: 32, or 64 with `--wave64`.
#[inline(always)]
pub fn size() -> u32 {
    unsafe { operations::wave_size() }
}

/// The thread's position in its wave.
#[inline(always)]
pub fn lane() -> u32 {
    unsafe { operations::lane_index() }
}

/// Waits for the other lanes, whose earlier writes are then visible.
#[inline(always)]
pub fn barrier() {
    unsafe { operations::wave_barrier() }
}

/// A bit for each lane, set where its `predicate` holds.
#[inline(always)]
pub fn ballot(predicate: bool) -> u64 {
    unsafe { operations::wave_ballot(ALL_LANES, predicate.into()) }
}

/// Whether `predicate` holds in some lane.
#[inline(always)]
pub fn any(predicate: bool) -> bool {
    ballot(predicate) != 0
}

/// Whether `predicate` holds in every lane.
#[inline(always)]
pub fn all(predicate: bool) -> bool {
    ballot(!predicate) == 0
}

/// A type that can move between lanes.
///
/// # Safety
/// It must have no padding, and any bits must be a value of it.
pub unsafe trait Shuffle: Copy {}

macro_rules! shuffles {
    ($($type:ty),*) => { $(unsafe impl Shuffle for $type {})* };
}
shuffles!(i8, u8, i16, u16, i32, u32, i64, u64, i128, u128, isize, usize, f32, f64);
unsafe impl<T: Shuffle, const N: usize> Shuffle for [T; N] {}

/// The `value` of lane `source`, modulo the wave's size. A lane that has ended gives any value.
#[inline(always)]
pub fn shuffle<T: Shuffle>(value: T, source: u32) -> T {
    let mut result = MaybeUninit::new(value);
    for offset in (0..size_of::<T>()).step_by(4) {
        let length = (size_of::<T>() - offset).min(4);
        let mut word = 0_u32;
        unsafe {
            let part = result.as_mut_ptr().cast::<u8>().add(offset);
            part.copy_to_nonoverlapping((&raw mut word).cast(), length);
            word = operations::wave_shuffle(ALL_LANES, word, source);
            part.copy_from_nonoverlapping((&raw const word).cast(), length);
        }
    }
    unsafe { result.assume_init() }
}

/// The `value` of the lane whose number differs from this one's in `bits`.
#[inline(always)]
pub fn shuffle_xor<T: Shuffle>(value: T, bits: u32) -> T {
    shuffle(value, lane() ^ bits)
}

/// The `value` of the lane `distance` below, or this lane's own if there is none.
#[inline(always)]
pub fn shuffle_up<T: Shuffle>(value: T, distance: u32) -> T {
    shuffle(value, lane().checked_sub(distance).unwrap_or(lane()))
}

/// The `value` of the lane `distance` above, or this lane's own if there is none.
#[inline(always)]
pub fn shuffle_down<T: Shuffle>(value: T, distance: u32) -> T {
    shuffle(value, if distance < size() - lane() { lane() + distance } else { lane() })
}

/// Combines the lanes' values with an associative and commutative operation. Every lane gets the
/// result.
#[inline(always)]
pub fn reduce<T: Shuffle>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let mut lanes = ballot(true);
    if lanes == ALL_LANES >> (64 - size()) {
        let steps = 0..size().ilog2();
        return steps.fold(value, |total, step| combine(total, shuffle_xor(total, 1 << step)));
    }
    // Lanes are missing, so the butterfly would have holes.
    let mut total = shuffle(value, lanes.trailing_zeros());
    loop {
        lanes &= lanes - 1;
        if lanes == 0 {
            return total;
        }
        total = combine(total, shuffle(value, lanes.trailing_zeros()));
    }
}
