import pytest

from thumbnails.domain.association import Association, Resource, TargetType
from thumbnails.domain.specification import Crop, Encoding, ImageSpecification, ManualSpecification, Transform

TARGET = "https://storage.example.test/container/assets/source-file.usd"
IDENTITY = "https://storage.example.test/container/thumbnails/thumb.png?version-id=thumb"
SQUARE = ImageSpecification(256, 256, Encoding.PNG, Transform.SQUARE, Crop.CENTER, 85, True)
COVER = ImageSpecification(1024, 768, Encoding.JPEG, Transform.SCALE_AND_CROP, Crop.TOP_LEFT, 85.5, False)


@pytest.mark.parametrize(
    ("target", "identity", "specification", "key"),
    [
        (TARGET, IDENTITY, SQUARE, "256x256_PNG_1272de75c2b0a3bfdc524f4c"),
        (TARGET, IDENTITY, ImageSpecification(), "256x256_PNG_3a1f30291d3108194b5665f6"),
        (TARGET, IDENTITY, ImageSpecification(quality=85.0), "256x256_PNG_3a1f30291d3108194b5665f6"),
        (TARGET, IDENTITY, COVER, "1024x768_JPEG_15530917d332fad6af2ac655"),
        (
            TARGET,
            IDENTITY,
            ManualSpecification(512, 512, Encoding.WEBP),
            "512x512_WEBP_8a1e2c906e997966db526939",
        ),
        (
            "s3://b/a%20b.png",
            "id-é",
            ManualSpecification(64, 32, Encoding.GIF),
            "64x32_GIF_b391680bea970e6a4c48e30f",
        ),
        (
            "s3://b/a",
            "id",
            ImageSpecification(1, 2, crop_strategy=Crop.TOP),
            "1x2_PNG_d263102d45e03103aa4efd56",
        ),
    ],
)
def test_the_key_is_the_one_that_nvidias_service_computes(target, identity, specification, key):
    association = Association(
        Resource("s3://t/x", identity), Resource(target, "v1"), TargetType.FILE, specification
    )
    assert association.key() == f"thumbnail_{key}"
