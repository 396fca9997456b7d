"""The files that users write."""

from evalkit.formats.case import FROM_LOG, SET_BY_EVALKIT, Case, is_from_log, with_controls
from evalkit.formats.catalog import catalog_files, locate, portable_name, read_extending
from evalkit.formats.diffs import parse_diff
from evalkit.formats.documents import SUFFIXES, check_shape, read_document, read_json_lines, read_text, write_document
from evalkit.formats.expect import AcceptedCall, Expect, ExpectedCall, TextMatch
from evalkit.formats.faults import validated
from evalkit.formats.hardware import Hardware, load_hardware
from evalkit.formats.patches import Patch, load_patch, load_patches, portable_patch
from evalkit.formats.script import Call, Line, Turn
from evalkit.formats.steps import KEY_PLACEHOLDER, Step
from evalkit.formats.yaml_dialect import MAX_DEPTH
