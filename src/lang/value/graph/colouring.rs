//! An ordered partition of the vertices of any graph, and its refinement in time that grows little faster than the
//! graph.
//!
//! Each class in turn splits the others by how many edges their vertices have to it (Hopcroft; McKay). No step depends
//! on how the vertices are numbered.

use std::collections::VecDeque;

use super::lists::ListGraph;

/// Vertices are given by their indexes. The *colour* of one is the place at which its class starts.
#[derive(Clone)]
pub(super) struct Colouring {
    /// The vertices, class by class.
    pub order: Vec<u32>,
    /// For each vertex, its place in that order.
    pub places: Vec<u32>,
    pub colours: Vec<u32>,
    /// By colour.
    pub sizes: Vec<u32>,
    classes: usize,
    /// The colours of the classes that have not had their turn.
    waiting: VecDeque<u32>,
}

impl Colouring {
    /// All of so many vertices in one class.
    pub fn new(count: usize) -> Colouring {
        let order: Vec<u32> = (0..count as u32).collect();
        let mut sizes = vec![0; count];
        sizes[0] = count as u32;
        Colouring {
            places: order.clone(),
            order,
            colours: vec![0; count],
            sizes,
            classes: 1,
            waiting: VecDeque::from([0]),
        }
    }

    fn class(&self, colour: u32) -> &[u32] {
        &self.order[colour as usize..][..self.sizes[colour as usize] as usize]
    }

    /// The first class that has several vertices.
    pub fn first_crowded(&self) -> Option<&[u32]> {
        // Only the place at which a class starts has a size.
        self.sizes.iter().position(|&size| size > 1).map(|colour| self.class(colour as u32))
    }

    /// Makes a class of some `members` of one, after what is left of that. Does nothing if they are all of it.
    #[inline(always)]
    pub fn split_off(&mut self, members: &[u32]) {
        let old = self.colours[members[0] as usize];
        let left = self.sizes[old as usize] - members.len() as u32;
        if left == 0 {
            return;
        }
        let new = old + left;
        for (place, &vertex) in (new..).zip(members) {
            let displaced = std::mem::replace(&mut self.order[place as usize], vertex);
            let vacated = std::mem::replace(&mut self.places[vertex as usize], place);
            if displaced != vertex {
                self.order[vacated as usize] = displaced;
                self.places[displaced as usize] = vacated;
            }
            self.colours[vertex as usize] = new;
        }
        self.sizes[old as usize] = left;
        self.sizes[new as usize] = members.len() as u32;
        self.classes += 1;
        // What is left needs no second turn, since its edges are those of the whole class less those of the new one.
        self.waiting.push_back(new);
    }

    /// Splits the classes of the `counted` vertices by their `counts`, and sets those to 0 again.
    #[inline(always)]
    pub fn split_by(&mut self, counted: &mut Vec<u32>, counts: &mut [u32]) {
        let key = |colours: &[u32], vertex: u32| (colours[vertex as usize], counts[vertex as usize]);
        counted.sort_unstable_by_key(|&vertex| key(&self.colours, vertex));
        let mut rest = &counted[..];
        while let Some(&first) = rest.first() {
            let alike =
                rest.iter().take_while(|&&vertex| key(&self.colours, vertex) == key(&self.colours, first)).count();
            self.split_off(&rest[..alike]);
            rest = &rest[alike..];
        }
        for vertex in counted.drain(..) {
            counts[vertex as usize] = 0;
        }
    }

    /// Splits classes until each looks the same from every other. Returns how many arcs it has followed.
    pub fn refine(&mut self, graph: &ListGraph) -> usize {
        let mut counts = vec![0; self.order.len()];
        let mut counted = Vec::new();
        let mut work = 0;
        while let Some(colour) = self.waiting.pop_front().filter(|_| self.classes < self.order.len()) {
            for &vertex in self.class(colour) {
                let ends = graph.ends_at(vertex as usize);
                work += 1 + ends.len();
                for &end in ends.iter().filter(|&&end| self.sizes[self.colours[end as usize] as usize] > 1) {
                    if counts[end as usize] == 0 {
                        counted.push(end);
                    }
                    counts[end as usize] += 1;
                }
            }
            self.split_by(&mut counted, &mut counts);
        }
        work
    }
}
