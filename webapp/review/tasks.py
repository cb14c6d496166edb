from functools import partial

from webapp.datasets import filling
from webapp.detections import library, reading, watching
from webapp.jobs import tasks
from webapp.registry import studies, training
from webapp.review import entries, sampling, trials

take_turn = partial(reading.take_turn, on_page=entries.page_was_read, on_done=entries.run_is_done)
fill = partial(filling.work, reviewed=sampling.reviewed)

tasks.define(reading.TASK, take_turn)
tasks.define(watching.SPAN_TASK, reading.take_span_turn)
tasks.define(library.READ_ALL_TASK, library.read_all_turn)
tasks.define(filling.TASK, fill)
tasks.define(training.TASK, training.work)
tasks.define(trials.TASK, trials.work)
tasks.define(studies.TASK, studies.work)
