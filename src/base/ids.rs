//! Indexes into the lists that one layer keeps and others refer to. Each list has a type of its own, so that an index
//! cannot be used in the wrong one.

/// Declares the type of the indexes into one list.
macro_rules! id_type {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        impl $name {
            /// The id of the item at `index`. Memory runs out long before a list has 2**32 items.
            #[inline(always)]
            pub const fn new(index: usize) -> $name {
                debug_assert!(index <= u32::MAX as usize);
                $name(index as u32)
            }

            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use id_type;

id_type! {
    /// A definition: a game, a named sum, a function, a constant, a state or one of its members.
    DefId
}

id_type! {
    /// The names of one file, or of the prompt.
    ScopeId
}

id_type! {
    /// A game with its fixed arguments given, or the whole sums of one convention of play. Each has a table.
    InstanceId
}

id_type! {
    /// One of the components that whole sums are multisets of.
    ComponentId
}

id_type! {
    /// A whole position, whatever the order of its parts.
    PositionId
}
