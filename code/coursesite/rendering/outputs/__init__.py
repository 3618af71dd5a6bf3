"""Makes each output of a chunk one that the site serves by itself, and that a PDF can print."""
