"""What the line reader learns from: the other models' materials, more fonts, and word frequencies."""

from pathlib import Path

import cv2
from wordfreq import get_frequency_dict

from recognizer.ctc.samples import LineMaker
from recognizer.synthetic.corpus import ALPHABET, Corpus
from webapp.engine.recipes import materials

_FONT_NAMES = """
    3270 agave averia-sans-gwf averia-serif-gwf beteckna breip bwht cabinsketch cmu dancingscript dkg-handwriting
    dotgothic16 dustin eurofurence fantasque-sans firacode gnutypewriter kaushanscript league-mono
    leckerli-one lemonada lobster monofur mononoki ocr-a osifont rufscript sil-andika sil-charis spleen staypuft
    summersby tlwg-purisa-ttf yusei-magic
"""
_PACKAGES = tuple(f"fonts-{name}" for name in _FONT_NAMES.split())
_TEX_PACKAGE = "texlive-fonts-extra"
_TEX_FOLDERS = """
    alegreya alfaslabone algolrevived almendra antt archivo arvo atkinson bitter cascadia-code chivo cinzel
    cooperhewitt cormorantgaramond courierten crimsonpro cuprum cyklop droid eczar erewhon fira forum hindmadurai
    inriafonts iwona josefin lexend librebaskerville librebodoni librecaslon librefranklin marcellus merriweather
    mintspirit montserrat noto nunito overlock playfair plex poiretone poltawski qualitype raleway rosario
    sourcecodepro sourcesanspro sourceserifpro spectral umtypewriter xcharter
"""
_ILLEGIBLE = (  # pictures, other alphabets, or capitals drawn as small letters
    *("El Abogado", "Linux Biolinum Keyboard", "QTArabian", "QTDingBits", "QTGreece", "QTStoryTimeCaps"),
    *("QTUSA-Uncial", "unifur", "Wargames"),
)
# Look-alikes of Arial, Helvetica, Times, Courier, Verdana, Tahoma, Calibri and the like.
_COMMON = ("Liberation", "Nimbus", "DejaVu Sans", "Tahoma", "Carlito", "Open Sans", "Roboto Condensed", "Veranda")
_LANGUAGES = {
    **dict.fromkeys(("ca", "da", "fi", "is", "lt", "lv", "nb", "sh", "sl"), 0.7),
    **dict.fromkeys(("cs", "hu", "it", "nl", "pl", "pt", "ro", "sk", "sv", "tr"), 1.4),
    **dict.fromkeys(("de", "es", "fr"), 3.0),
    "en": 60.0,
}
_GROUNDS = 500  # scenes without text, from which each line's background is cut


def load(folder: Path, seed: int) -> tuple[LineMaker, list[str], dict[str, int]]:
    """The maker of training lines, the word list, and a count of what it draws on. Fetches what `folder` lacks."""
    materials.fetch(folder, (*materials.PACKAGES, *_PACKAGES, _TEX_PACKAGE))
    base = materials.load(folder)
    files = materials.files_of(folder, (*materials.PACKAGES, *_PACKAGES))
    files += [path for path in materials.files_of(folder, [_TEX_PACKAGE]) if path.parent.name in _TEX_FOLDERS.split()]
    faces = [face for face in materials.faces_among(files, ALPHABET) if not face.family.startswith(_ILLEGIBLE)]
    common = [face for face in faces if face.family.startswith(_COMMON)]
    letters = set(filter(str.isalpha, ALPHABET)) | {"'"}
    languages = {
        code: {word: share for word, share in get_frequency_dict(code, "small").items() if set(word) <= letters}
        for code in _LANGUAGES
    }
    blanks = (base.painter.paint(seed * _GROUNDS + index, with_text=False) for index in range(_GROUNDS))
    grounds = [cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2GRAY) for scene in blanks]
    summary = {**base.summary, "faces": len(faces), "families": len({face.family for face in faces})}
    maker = LineMaker(faces, common, Corpus(languages, _LANGUAGES), grounds)
    return maker, base.words, {**summary, "languages": len(languages)}
