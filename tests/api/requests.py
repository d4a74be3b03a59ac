"""Valid requests for both transports, for tests to change one thing in."""

SPECIFICATION = {
    "width": 128,
    "height": 128,
    "encoding_format": "PNG",
    "transform_type": "SQUARE",
    "crop_strategy": "CENTER",
    "quality": 85,
    "preserve_aspect_ratio": True,
}
_PREFIXES = {
    "encoding_format": "IMAGE_ENCODING_FORMAT_",
    "transform_type": "TRANSFORM_TYPE_",
    "crop_strategy": "CROP_STRATEGY_",
    "processor_identity": "PROCESSOR_IDENTITY_",
}


def resource(address, identity=...):
    """By default the identity is the address, as in NVIDIA's conformance suite."""
    identity = address if identity is ... else identity
    return {"resource_address": address} | ({} if identity is None else {"resource_identity": identity})


def flat(**changes):
    return _without_none({"type": "IMAGE_TO_IMAGE", **SPECIFICATION, **changes})


def on_the_wire(fields):
    return {
        name: _PREFIXES.get(name, "") + value if isinstance(value, str) else value
        for name, value in _without_none(fields).items()
    }


def image_to_image(**changes):
    return {
        "image_to_image": on_the_wire({"processor_identity": "IMAGE_TO_IMAGE", **SPECIFICATION, **changes})
    }


def rest_association(source, **changes):
    association = {"thumbnail": resource(f"{source}.thumb.png.bin"), "association_target": resource(source)}
    return _without_none({**association, "specification": flat(), **changes})


def grpc_association(source, **changes):
    return rest_association(source, **{"specification": image_to_image(), **changes})


def thumbnail_of(source):
    return rest_association(source)["thumbnail"]


def _without_none(fields):
    return {name: value for name, value in fields.items() if value is not None}
