//! The order in which a loop's states depend on one another, and which of them it can never leave.

use super::graph::Graph;
use crate::exact::Weight;

/// Groups of states that can all reach one another. A group comes after every other that it can reach.
pub struct Components {
    pub states: Vec<u32>,
    ends: Vec<usize>,
}

impl Components {
    /// Tarjan's algorithm, with a stack of its own since a chain can be millions of states deep.
    pub fn of<W: Weight>(graph: &Graph<W>) -> Self {
        const PLACED: u32 = u32::MAX;
        let mut components = Self { states: Vec::with_capacity(graph.states.len()), ends: vec![0] };
        // The earliest open state that each is known to reach, counting from 1.
        let mut earliest = vec![0; graph.states.len()];
        let (mut open, mut path) = (vec![0], vec![(0, 1, graph.targets(0).iter())]);
        earliest[0] = 1;
        while let Some((state, number, targets)) = path.last_mut() {
            let (state, mut reached) = (*state, earliest[*state]);
            let unseen = targets.find(|target| {
                let other = earliest[**target as usize];
                reached = if other == 0 { reached } else { reached.min(other) };
                other == 0
            });
            earliest[state] = reached;
            if let Some(&target) = unseen {
                open.push(target);
                earliest[target as usize] = open.len() as u32;
                path.push((target as usize, open.len() as u32, graph.targets(target as usize).iter()));
                continue;
            }
            if reached == *number {
                for member in open.drain(reached as usize - 1..) {
                    earliest[member as usize] = PLACED;
                    components.states.push(member);
                }
                components.ends.push(components.states.len());
            }
            path.pop();
            if let Some((parent, ..)) = path.last() {
                earliest[*parent] = earliest[*parent].min(earliest[state]);
            }
        }
        components
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.ends.windows(2).map(|ends| &self.states[ends[0]..ends[1]])
    }
}

/// Marks the trapped states of a graph that has been fully explored.
pub fn mark_trapped<W: Weight>(graph: &mut Graph<W>) -> Components {
    let components = Components::of(graph);
    for component in components.iter() {
        component.iter().for_each(|state| graph.states[*state as usize].trapped = true);
        let escapes = component.iter().any(|state| {
            graph.moves(*state as usize).is_none()
                || graph.targets(*state as usize).iter().any(|target| !graph.states[*target as usize].trapped)
        });
        component.iter().for_each(|state| graph.states[*state as usize].trapped = !escapes);
    }
    components
}
