from .core.errors import InputError as InputError
from .core.errors import LexsieveError as LexsieveError
from .engines.base import Engine as Engine
from .engines.base import Hits as Hits
from .engines.base import IndexSize as IndexSize
from .engines.base import register_engine as register_engine
from .evaluation.comparison import Comparison as Comparison
from .evaluation.verdict import gate_failures as gate_failures
from .evaluation.verdict import verdicts as verdicts
from .formats.document import Document as Document
from .formats.topics import read_topics as read_topics
from .integrations.ir_measures import DFI as DFI
from .integrations.ir_measures import LevelP as LevelP
from .integrations.ir_measures import LevelR as LevelR
from .reports import render as render
from .study.compare import compare as compare
from .study.definition import Study as Study
from .study.demo import demo as demo
from .study.run import run as run
from .study.search import search as search
from .study.stages import rewrite as rewrite
from .study.stages import tag as tag
from .tagging.store import Store as Store
from .variants.categories import register_category as register_category

__version__: str
