"""The records that every package shares. Its other modules hold the cache, the store and its redaction."""

from evalkit.core.cell import AXES, NO_PATCH, Axes, Cell, RunSettings, axis_label, axis_word, flag_of, short_name
from evalkit.core.discovery import discovered
from evalkit.core.errors import BrokenCommitError, EvalkitError, InputError, LackingError, UnsupportedError
from evalkit.core.finding import Fault, Finding
from evalkit.core.options import Options, as_arguments, merge_options
from evalkit.core.records import ID_PATTERN, Document
from evalkit.core.row import FORMAT_VERSION, Detail, FullRow, Provenance, Row, StoredCall, as_count, request_seed
from evalkit.core.verdicts import BY_WEIGHT, EXIT_STATUS, OBSTACLES, Obstacle, Verdict, overall
from evalkit.core.words import counted, listed, shared_start, suggestion
