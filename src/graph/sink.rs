//! Where the options of a component go.

use super::dense::DenseView;
use super::key::Component;
use super::summand::{Batch, Summand};

/// Whether a sink wants further options. More may come all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Demand {
    More,
    Enough,
}

/// Receives the options of one component, summand by summand. An option ends with a summand that says it is the last.
pub(crate) trait OptionSink {
    /// Adds a summand to the option in the making. A state is one of the instance that is being expanded.
    fn add(&mut self, summand: Summand) -> Demand;

    /// As [`OptionSink::add`] for each of a batch of summands, whose look-ups can then overlap.
    fn add_batch(&mut self, summands: &[Summand]) -> Demand;

    /// Adds a component of any instance to the option in the making.
    fn add_component(&mut self, component: Component);

    /// Notes that the option in the making has come through a `worth`.
    fn rest_on_worth(&mut self);

    /// How many summands the sink wants at a time. One that hopes to stop early wants few.
    fn batch_size(&self) -> usize {
        Batch::LARGEST
    }

    /// Lets the rules look up and mark known options by themselves, which then never reach the other methods.
    ///
    /// Machine code keeps the addresses in the view for a whole run. So a sink that offers one must not move, resize or
    /// write the cells, or move the marks, in any of its methods.
    fn dense_view(&mut self) -> Option<DenseView<'_>> {
        None
    }
}

/// The sink of a solver that follows one *closed* instance: one whose options are all sums of its own states and of
/// Nim heaps, with no `worth` among them.
pub(crate) struct BatchSink<'a> {
    pub size: usize,
    pub take: &'a mut dyn FnMut(&[Summand]) -> Demand,
}

impl OptionSink for BatchSink<'_> {
    fn add(&mut self, summand: Summand) -> Demand {
        (self.take)(&[summand])
    }

    #[inline(always)]
    fn add_batch(&mut self, summands: &[Summand]) -> Demand {
        (self.take)(summands)
    }

    fn add_component(&mut self, _: Component) {
        unreachable!("a closed instance builds no position");
    }

    fn rest_on_worth(&mut self) {
        unreachable!("a closed instance has no `worth`");
    }

    fn batch_size(&self) -> usize {
        self.size
    }
}
