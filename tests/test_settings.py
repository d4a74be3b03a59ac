import logging

import pytest

from thumbnails.domain.specification import Size
from thumbnails.local.environment import GENERATION_DEFAULTS
from thumbnails.settings.conversion import ConversionSettings
from thumbnails.settings.generation import GenerationSettings
from thumbnails.settings.telemetry import TelemetrySettings


@pytest.fixture
def load(monkeypatch):
    def load(settings, **variables):
        with monkeypatch.context() as patch:
            patch.setattr("os.environ", variables)
            return settings.load()

    return load


@pytest.mark.parametrize(
    ("variables", "level"),
    [
        ({"RUST_LOG": "WARN"}, logging.WARNING),
        ({"RUST_LOG": "error, thumbnail_service=debug, h2=trace"}, logging.DEBUG),
        ({"RUST_LOG": "h2=trace"}, logging.INFO),
        ({"RUST_LOG": "garbage"}, logging.INFO),
        ({"RUST_LOG": "debug", "LOG_LEVEL": "error"}, logging.ERROR),
    ],
)
def test_the_log_level(load, variables, level):
    assert load(TelemetrySettings, **variables).log_threshold == level


def test_values_as_people_type_them(load):
    typed = {"THUMBNAIL_SIZES": " 64X32 , 8 x 8", "THUMBNAIL_ENCODING_FORMAT": "jpg "}
    settings = load(GenerationSettings, **GENERATION_DEFAULTS | typed)
    assert (settings.thumbnail_sizes, settings.thumbnail_encoding_format) == (
        (Size(64, 32), Size(8, 8)),
        "JPEG",
    )
    assert load(ConversionSettings, WEBP_LOSSY="TRUE").conversion_options.webp_lossy


@pytest.mark.parametrize(("text", "seconds"), [("250ms", 0.25), ("1m30s", 90), ("1500", 1.5), ("1h", 3600)])
def test_durations(load, text, seconds):
    assert load(ConversionSettings, CONVERSION_TIME_LIMIT=text).conversion_time_limit == seconds
