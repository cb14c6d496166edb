from functools import partial

from webapp.datasets import filling, sealing
from webapp.detections import library, read_document, read_video
from webapp.jobs import tasks
from webapp.registry import studies, training
from webapp.review import entering, sampling, trials

take_turn = partial(read_document.take_turn, enter=entering.enter)
fill = partial(filling.work, reviewed=sampling.reviewed)

tasks.define(read_document.TASK, take_turn)
tasks.define(read_video.SPAN_TASK, read_document.take_span_turn)
tasks.define(library.READ_ALL_TASK, library.read_all_turn)
tasks.define(filling.TASK, fill)
tasks.define(sealing.TASK, sealing.work)
tasks.define(training.TASK, training.work)
tasks.define(trials.TASK, trials.work)
tasks.define(studies.TASK, studies.work)
