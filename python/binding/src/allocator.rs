//! Counts what this module has allocated, so that its memory limit leaves out the interpreter's own.
#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

/// The threads of a search would wait for one another if they all added to one count.
const COUNTS: usize = 64;

/// Each has a cache line of its own. One may be negative, since a thread may free what another has allocated.
#[repr(align(64))]
struct Count(AtomicIsize);

static BYTES: [Count; COUNTS] = [const { Count(AtomicIsize::new(0)) }; COUNTS];

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How many bytes are allocated now.
pub fn allocated() -> u64 {
    BYTES.iter().fold(0, |all: isize, count| all.wrapping_add(count.0.load(Relaxed))).max(0) as u64
}

/// Adds to the count that the place of this thread's stack picks.
#[inline(always)]
fn count(change: isize) {
    let stack = (&raw const change).addr() as u64 >> 20;
    let index = stack.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - COUNTS.ilog2());
    BYTES[index as usize].0.fetch_add(change, Relaxed);
}

/// Counts a `change` if the allocation that has given this `pointer` has succeeded.
#[inline(always)]
fn counted(pointer: *mut u8, change: isize) -> *mut u8 {
    if !pointer.is_null() {
        count(change);
    }
    pointer
}

// SAFETY: every call goes to the system's allocator with its arguments unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that the system's allocator needs.
        counted(unsafe { System.alloc(layout) }, layout.size() as isize)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size() as isize)
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the pointer has come from the system's allocator with this layout, as all of ours have.
        counted(unsafe { System.realloc(pointer, layout, size) }, size as isize - layout.size() as isize)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}
