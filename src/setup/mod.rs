//! Plans, applies and undoes edits to other programs' files.
