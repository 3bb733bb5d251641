//! The one description of a mistake, for the terminal and the editor.
