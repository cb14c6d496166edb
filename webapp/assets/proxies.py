"""A proxy job's work: make a copy of a video that browsers play, from where the job left off."""

import time
from pathlib import Path

from webapp.assets import files, incoming, intake, store
from webapp.assets.models import Proxy
from webapp.engine.errors import UnreadableFile
from webapp.engine.media import transcoding
from webapp.engine.media.decoder import Video, open_video
from webapp.engine.media.frames import Frame
from webapp.jobs.claims import Claim, JobFailed, Superseded
from webapp.jobs.recovery import spare_cores

_PART_SECONDS = 60  # of work, which a crash would lose
_JOINING = 0.98  # the job's progress when its parts are done


def take_turn(claim: Claim) -> None:
    proxy = Proxy.objects.select_related("asset").get(job=claim.job)
    try:
        _go_on(claim, proxy)
    except Superseded:
        intake.free_files(proxy.asset)  # if it was deleted while a part was on its way
        raise


def _go_on(claim: Claim, proxy: Proxy) -> None:
    with incoming.scratch() as scratch:
        try:
            video = open_video(store.file(files.original(proxy.asset)))
            while proxy.place or not proxy.parts:
                _write_part(claim, proxy, video, scratch)
                if proxy.place and claim.turn_is_over:
                    return
        except UnreadableFile as error:
            raise JobFailed(str(error)) from error
        parts = [store.file(files.proxy_part(proxy.asset, number)) for number in range(proxy.parts)]
        transcoding.join(parts, scratch, lambda: claim.report("converting", _JOINING))
        store.prepare(files.proxy(proxy.asset), scratch)
        with claim.last_step():
            store.put(files.proxy(proxy.asset), scratch)
    store.remove(files.proxy_parts(proxy.asset))


def _write_part(claim: Claim, proxy: Proxy, video: Video, scratch: Path) -> None:
    started, progress = time.monotonic(), 0.0

    def go_on(frame: Frame) -> bool:
        nonlocal progress
        progress = _JOINING * frame.start / max(frame.duration, frame.end)
        claim.report("converting", progress)
        return time.monotonic() - started < _PART_SECONDS and not claim.turn_is_over

    place = transcoding.write_part(video, scratch, proxy.place, spare_cores(), go_on)
    store.prepare(files.proxy_part(proxy.asset, proxy.parts), scratch)
    with claim.step(progress):
        store.put(files.proxy_part(proxy.asset, proxy.parts), scratch)
        proxy.place, proxy.parts = place, proxy.parts + 1
        proxy.save(update_fields=["place", "parts"])
