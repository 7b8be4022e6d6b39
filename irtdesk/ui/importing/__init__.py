"""The import check: the sheet as it was read, each decision in words, and the means to change them."""
