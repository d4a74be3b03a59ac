"""The production variables that point a process at the embedded platform."""

from pathlib import Path

from thumbnails.local.options import Options
from thumbnails.local.ports import HOST
from thumbnails.local.state import StateFolder
from thumbnails.local.storage.addresses import SOURCES, THUMBNAILS

# The Helm chart's values, and a template that keeps each size in one folder that is easy to look through.
GENERATION_DEFAULTS = {
    "THUMBNAIL_PATH_TEMPLATE": THUMBNAILS
    + "{width}x{height}/{resource_filename}.{resource_address_md5}.{output_encoding}",
    "THUMBNAIL_SIZES": "256x256,512x512",
    "THUMBNAIL_ENCODING_FORMAT": "PNG",
    "THUMBNAIL_TRANSFORM_TYPE": "FIT",
    "THUMBNAIL_CROP_STRATEGY": "SMART",
    "THUMBNAIL_QUALITY": "85",
    "THUMBNAIL_PRESERVE_ASPECT_RATIO": "true",
}


def connection_variables(options: Options) -> dict[str, str]:
    return {
        "STORAGE_GRPC_ENDPOINT": f"{HOST}:{options.storage_port}",
        "NOTIFICATIONS_EVENT_AGGREGATION_ENDPOINT": f"{HOST}:{options.publisher_port}",
        "NOTIFICATIONS_EVENT_CONSUMER_ENDPOINT": f"{HOST}:{options.consumer_port}",
        "NOTIFICATIONS_QUEUE_RESOURCE_PREFIXES": SOURCES,
        "ENABLE_CLIENT_CREDENTIALS": "false",
        "ENABLE_ACCESS_TOKEN_FILE": "true",
        "ACCESS_TOKEN_FILE_PATH": str(StateFolder(Path(options.state)).token_file),
        "BIND_HOST": HOST,
    }
