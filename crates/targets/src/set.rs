//! Features and sets of them.

use std::ops::{BitAnd, BitOr, Sub};
use std::{array, fmt, iter};

/// One feature bit. It has a meaning only for the [`Target`](crate::Target) that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(pub(crate) u16);

/// A set of one target's features.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FeatureSet([u64; 8]);

impl FeatureSet {
    /// Whether the feature is in the set.
    pub fn contains(&self, feature: Feature) -> bool {
        self.0[usize::from(feature.0 / 64)] >> (feature.0 % 64) & 1 == 1
    }

    /// Adds the feature, without what it implies.
    pub fn insert(&mut self, feature: Feature) {
        self.0[usize::from(feature.0 / 64)] |= 1 << (feature.0 % 64);
    }

    /// Removes the feature, and keeps what implies it.
    pub fn remove(&mut self, feature: Feature) {
        self.0[usize::from(feature.0 / 64)] &= !(1 << (feature.0 % 64));
    }

    /// Whether the set has no member.
    pub fn is_empty(&self) -> bool {
        *self == FeatureSet::default()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The members, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = Feature> + use<> {
        (0..).step_by(64).zip(self.0).flat_map(|(base, mut word): (u16, u64)| {
            iter::from_fn(move || {
                let bit: u32 = word.trailing_zeros();
                word &= word.checked_sub(1)?;
                Some(Feature(base + bit as u16))
            })
        })
    }

    /// Whether `other` has every member.
    pub fn is_subset(&self, other: &Self) -> bool {
        (*self - *other).is_empty()
    }
}

impl fmt::Debug for FeatureSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter().map(|feature| feature.0)).finish()
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> FeatureSet {
        let mut set: FeatureSet = FeatureSet::default();
        features.into_iter().for_each(|feature| set.insert(feature));
        set
    }
}

macro_rules! word_by_word {
    ($operator:ident, $method:ident, $combine:expr) => {
        impl $operator for FeatureSet {
            type Output = FeatureSet;

            fn $method(self, other: FeatureSet) -> FeatureSet {
                FeatureSet(array::from_fn(|index| $combine(self.0[index], other.0[index])))
            }
        }
    };
}

word_by_word!(BitAnd, bitand, u64::bitand);
word_by_word!(BitOr, bitor, u64::bitor);
word_by_word!(Sub, sub, |left: u64, right: u64| left & !right);
