"""CSV, TSV and plain lists, read in three steps that `read.py` takes in turn.

1. `rows` splits the text into rows of cells.
2. `square` and `layout` decide, once, what the `Table` is; `columns` says what each column means.
3. `points` and `distances` parse it strictly. Every row that the table leaves out is reported.
"""
