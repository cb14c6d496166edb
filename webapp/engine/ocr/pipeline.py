"""Locate, verify and read the text of one picture, with the stages that it is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from webapp.engine.geometry import quads
from webapp.engine.media.conversion import Source, Turn, Turned
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr import layout, line_builder
from webapp.engine.ocr.recognition import RecognitionPass
from webapp.engine.ocr.scoring import Rule
from webapp.engine.ocr.stages import Candidate, Locator, Reader, Verifier
from webapp.engine.results import Line, PageResult, Polygon

MOST_REJECTED = 300  # kept for each page, the best scored first
_UNVERIFIED = 0.9  # with no verifier, every candidate has the score of ordinary text
_RIGHTING = {1: Turn.ROTATE_90, 2: Turn.ROTATE_180, 3: Turn.ROTATE_270}  # for text that is turned clockwise

Progress = Callable[[str, float], None]  # the stage, and the share of the picture that is done


@dataclass(frozen=True)
class Pipeline:
    locator: Locator
    verifier: Verifier | None  # none only to measure what it is worth
    reader: Reader
    rule: Rule

    def read(self, source: Source, number: int = 1, progress: Progress = lambda stage, share: None) -> PageResult:
        """`progress` may raise to stop the work."""
        recognition, done = self._recognise(source, progress, 0.0, until_turned=True)
        turned = Turned(source, _RIGHTING[recognition.turns]) if recognition.turns else None
        if turned:  # every stage does best on upright text, and reading order depends on it
            del recognition
            recognition, _ = self._recognise(turned, progress, done, until_turned=False)

        rows = layout.split_at_gutters(line_builder.join(line_builder.best_words(recognition.readings)))
        found = layout.in_reading_order([line_builder.to_line(row) for row in rows])
        rejected = sorted(recognition.rejected, key=lambda line: -line.verifier_score)
        places, taken = ([np.array(line.polygon) for line in group] for group in (rejected, found))
        rejected = [rejected[index] for index in line_builder.distinct(places, taken, MOST_REJECTED)]

        def in_source(polygon: Polygon) -> Polygon:
            corners = turned.to_source(np.array(polygon)) if turned else np.array(polygon)
            return quads.to_polygon(corners.clip(0, source.size))

        kept, turned_away = (tuple(line.moved(in_source) for line in group) for group in (found, rejected))
        return PageResult(number, *source.size, kept, turned_away)

    def read_candidates(self, picture: Picture, candidates: Sequence[Candidate]) -> list[Line]:
        """Verify and read just these, with no regard to pages or columns."""
        recognition = RecognitionPass(picture, self.reader, self.rule)
        for _ in recognition.read(candidates, self._scores(recognition, candidates, lambda share: None)):
            pass
        return [line_builder.to_line(row) for row in line_builder.join(line_builder.best_words(recognition.readings))]

    def _scores(
        self, recognition: RecognitionPass, candidates: Sequence[Candidate], tick: Callable[[float], None]
    ) -> list[float]:
        return recognition.verify(candidates, self.verifier, tick) if self.verifier else [_UNVERIFIED] * len(candidates)

    def _recognise(
        self, source: Source, progress: Progress, start: float, until_turned: bool
    ) -> tuple[RecognitionPass, float]:
        """The pass, and the share of progress that was last reported."""
        done = start

        def report(stage: str, share: float) -> None:
            nonlocal done
            done = max(done, start + (1 - start) * share)
            progress(stage, done)

        report("locating", 0)
        picture = Picture(source)
        candidates = self.locator.locate(picture, lambda share: report("locating", 0.3 * share))
        recognition = RecognitionPass(picture, self.reader, self.rule)
        scores = self._scores(recognition, candidates, lambda share: report("verifying", 0.3 + 0.1 * share))
        for share in recognition.read(candidates, scores):
            report("reading", 0.4 + 0.6 * share)
            if until_turned and recognition.is_plainly_turned:
                break
        return recognition, done
