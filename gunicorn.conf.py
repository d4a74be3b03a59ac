"""gunicorn reads this by itself. It makes `gunicorn wsgi:app` serve gRPC and consume storage events too."""

import sys

from thumbnails.api.server import configure
from thumbnails.settings.api import ApiSettings
from thumbnails.settings.base import SettingsError

try:
    globals().update(configure(ApiSettings.load()))
except SettingsError as error:
    sys.exit(f"Error: {error}")
