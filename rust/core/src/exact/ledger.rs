//! Many running sums of products, which is where nearly all the engine's arithmetic is done.

pub trait Ledger<W>: Default {
    /// A sum where it lies.
    type Sum: ?Sized;

    /// New sums are 0.
    fn resize(&mut self, count: usize);
    /// Adds `factor` times each weight to the sum at its place.
    fn add_all<'a>(&mut self, factor: &W, terms: impl Iterator<Item = (usize, &'a W)>)
    where
        W: 'a;
    /// Adds one product to the sums at all these places.
    fn spread(&mut self, factor: &Self::Sum, weight: &W, places: &[u32]);
    fn sum(&self, place: usize) -> &Self::Sum;
    fn get(&self, place: usize) -> W;
    fn clear(&mut self, place: usize);
    fn scale(&mut self, place: usize, factor: &W);
    /// Integers round down. Returns the remainder.
    fn divide(&mut self, place: usize, divisor: &W) -> W;

    /// Leaves 0 behind.
    #[inline]
    fn take(&mut self, place: usize) -> W {
        let sum = self.get(place);
        self.clear(place);
        sum
    }

    fn of(count: usize) -> Self {
        let mut ledger = Self::default();
        ledger.resize(count);
        ledger
    }

    #[inline]
    fn add(&mut self, place: usize, factor: &W, weight: &W) {
        self.add_all(factor, std::iter::once((place, weight)));
    }

    /// [`Self::add_all`] for places in a row.
    #[inline]
    fn add_run(&mut self, start: usize, factor: &W, weights: &[W]) {
        self.add_all(factor, (start..).zip(weights));
    }
}

impl Ledger<f64> for Vec<f64> {
    type Sum = f64;

    fn resize(&mut self, count: usize) {
        self.resize(count, 0.0);
    }

    #[inline(always)]
    fn add_all<'a>(&mut self, factor: &f64, terms: impl Iterator<Item = (usize, &'a f64)>) {
        terms.for_each(|(place, weight)| self[place] += factor * weight);
    }

    #[inline(always)]
    fn spread(&mut self, factor: &f64, weight: &f64, places: &[u32]) {
        let product = factor * weight;
        places.iter().for_each(|place| self[*place as usize] += product);
    }

    #[inline]
    fn sum(&self, place: usize) -> &f64 {
        &self[place]
    }

    #[inline]
    fn get(&self, place: usize) -> f64 {
        self[place]
    }

    #[inline]
    fn clear(&mut self, place: usize) {
        self[place] = 0.0;
    }

    fn divide(&mut self, place: usize, divisor: &f64) -> f64 {
        self[place] /= divisor;
        0.0
    }

    fn scale(&mut self, place: usize, factor: &f64) {
        self[place] *= factor;
    }

    #[inline]
    fn add_run(&mut self, start: usize, factor: &f64, weights: &[f64]) {
        let factor = *factor;
        self[start..].iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
    }
}
