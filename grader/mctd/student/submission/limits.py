"""How much a submission may hold. Folders that are skipped count toward none of the totals."""

MB = 1 << 20

CODE_BYTES = 1 * MB  # In one module, or in one notebook's code cells.
NOTEBOOK_BYTES = 100 * MB  # Plots and other outputs included.
INNER_ZIP_BYTES = 300 * MB  # A zip inside a zip is held in memory.
ZIP_INDEX_BYTES = 24 * MB  # A zip's list of names: room for about 150,000.
OTHER_FILE_BYTES = 1000 * MB  # Other files are never read, but one this large is pointed out.

TOTAL_CODE_BYTES = 4 * MB
TOTAL_READ_BYTES = 500 * MB
CODE_FILES = 200  # Modules, notebooks and zips.
FILES = 20_000
FOLDER_DEPTH = 30
ZIP_DEPTH = 4
