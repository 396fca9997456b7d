"""The records that every package shares. Nothing here reads or writes a file."""

from evalkit.core.cell import AXES, NO_PATCH, Axes, Cell, RunSettings, axis_label, axis_word, flag_of, short_name
from evalkit.core.discovery import discovered
from evalkit.core.errors import EvalkitError, InputError, UnsupportedError
from evalkit.core.options import Options, as_arguments, merge_options
from evalkit.core.records import ID_PATTERN, Document
from evalkit.core.row import FORMAT_VERSION, Detail, FullRow, Provenance, Row, StoredCall, as_count, request_seed
from evalkit.core.verdicts import BY_WEIGHT, EXIT_STATUS, Verdict, overall
from evalkit.core.words import counted, listed, shared_start, suggestion
