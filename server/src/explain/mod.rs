//! Explanations of one atom, as data, text and pictures.
