//! The indexes that instructions hold. Each has a type of its own, so that it cannot index the wrong list.
//!
//! There are two banks of registers: machine integers for scalars, and [`Value`]s for everything else.

use std::ops::{Index, IndexMut};

use crate::base::id_type;
use crate::lang::value::Value;

id_type! {
    /// A register of the integer bank.
    IntReg
}

id_type! {
    /// A register of the value bank.
    ValueReg
}

id_type! {
    /// The instruction that a jump goes to.
    Target
}

id_type! {
    /// One of the [`Site`](super::bytecode::Site)s of some bytecode.
    SiteId
}

#[cfg(jit)]
id_type! {
    /// One of the [`LaneMap`](super::lanes::LaneMap)s of some bytecode.
    LaneMapId
}

impl IntReg {
    /// The register that holds the second half of a pair whose first half is in this one.
    #[inline(always)]
    pub const fn next(self) -> IntReg {
        IntReg(self.0 + 1)
    }
}

/// A register of either bank.
pub(crate) trait Register: Copy {
    /// What the registers of its bank hold.
    type Content;

    fn index_in_bank(self) -> usize;
}

/// Lets a `$register` index a slice of `$content`, and no other.
macro_rules! bank {
    ($register:ident holds $content:ty) => {
        impl Register for $register {
            type Content = $content;

            #[inline(always)]
            fn index_in_bank(self) -> usize {
                self.index()
            }
        }

        impl Index<$register> for [$content] {
            type Output = $content;

            #[inline(always)]
            fn index(&self, register: $register) -> &$content {
                &self[register.index()]
            }
        }

        impl IndexMut<$register> for [$content] {
            #[inline(always)]
            fn index_mut(&mut self, register: $register) -> &mut $content {
                &mut self[register.index()]
            }
        }
    };
}

bank!(IntReg holds i64);
bank!(ValueReg holds Value);
