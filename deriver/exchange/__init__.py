"""Other tools' files, in both directions: imports, exports, instructions and memories."""
