from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TargetType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TARGET_TYPE_UNSPECIFIED: _ClassVar[TargetType]
    TARGET_TYPE_FILE: _ClassVar[TargetType]
    TARGET_TYPE_FOLDER: _ClassVar[TargetType]

class AssociationFailureKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ASSOCIATION_FAILURE_KIND_UNSPECIFIED: _ClassVar[AssociationFailureKind]
    ASSOCIATION_FAILURE_KIND_RETRYABLE: _ClassVar[AssociationFailureKind]
    ASSOCIATION_FAILURE_KIND_PERMANENT: _ClassVar[AssociationFailureKind]

class ProcessorIdentity(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PROCESSOR_IDENTITY_UNSPECIFIED: _ClassVar[ProcessorIdentity]
    PROCESSOR_IDENTITY_IMAGE_TO_IMAGE: _ClassVar[ProcessorIdentity]
    PROCESSOR_IDENTITY_VIDEO_TO_IMAGE: _ClassVar[ProcessorIdentity]
    PROCESSOR_IDENTITY_VIDEO_TO_VIDEO: _ClassVar[ProcessorIdentity]
    PROCESSOR_IDENTITY_USD_TO_IMAGE: _ClassVar[ProcessorIdentity]
    PROCESSOR_IDENTITY_USD_TO_VIDEO: _ClassVar[ProcessorIdentity]

class ImageEncodingFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    IMAGE_ENCODING_FORMAT_UNSPECIFIED: _ClassVar[ImageEncodingFormat]
    IMAGE_ENCODING_FORMAT_JPEG: _ClassVar[ImageEncodingFormat]
    IMAGE_ENCODING_FORMAT_PNG: _ClassVar[ImageEncodingFormat]
    IMAGE_ENCODING_FORMAT_GIF: _ClassVar[ImageEncodingFormat]
    IMAGE_ENCODING_FORMAT_WEBP: _ClassVar[ImageEncodingFormat]

class TransformType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TRANSFORM_TYPE_UNSPECIFIED: _ClassVar[TransformType]
    TRANSFORM_TYPE_SQUARE: _ClassVar[TransformType]
    TRANSFORM_TYPE_SCALE_BY_WIDTH: _ClassVar[TransformType]
    TRANSFORM_TYPE_SCALE_BY_HEIGHT: _ClassVar[TransformType]
    TRANSFORM_TYPE_CROP: _ClassVar[TransformType]
    TRANSFORM_TYPE_FIT: _ClassVar[TransformType]
    TRANSFORM_TYPE_SCALE_AND_CROP: _ClassVar[TransformType]
    TRANSFORM_TYPE_THUMBNAIL: _ClassVar[TransformType]
    TRANSFORM_TYPE_RESIZE: _ClassVar[TransformType]

class CropStrategy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CROP_STRATEGY_UNSPECIFIED: _ClassVar[CropStrategy]
    CROP_STRATEGY_CENTER: _ClassVar[CropStrategy]
    CROP_STRATEGY_TOP: _ClassVar[CropStrategy]
    CROP_STRATEGY_BOTTOM: _ClassVar[CropStrategy]
    CROP_STRATEGY_LEFT: _ClassVar[CropStrategy]
    CROP_STRATEGY_RIGHT: _ClassVar[CropStrategy]
    CROP_STRATEGY_TOP_LEFT: _ClassVar[CropStrategy]
    CROP_STRATEGY_TOP_RIGHT: _ClassVar[CropStrategy]
    CROP_STRATEGY_BOTTOM_LEFT: _ClassVar[CropStrategy]
    CROP_STRATEGY_BOTTOM_RIGHT: _ClassVar[CropStrategy]
    CROP_STRATEGY_SMART: _ClassVar[CropStrategy]

class ThumbnailSpecificationType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    THUMBNAIL_SPECIFICATION_TYPE_UNSPECIFIED: _ClassVar[ThumbnailSpecificationType]
    THUMBNAIL_SPECIFICATION_TYPE_IMAGE_TO_IMAGE: _ClassVar[ThumbnailSpecificationType]

class FrameSelectStrategy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FRAME_SELECT_STRATEGY_UNSPECIFIED: _ClassVar[FrameSelectStrategy]
    FRAME_SELECT_STRATEGY_AUTO: _ClassVar[FrameSelectStrategy]
    FRAME_SELECT_STRATEGY_TIMECODE: _ClassVar[FrameSelectStrategy]

class VideoEncodingFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VIDEO_ENCODING_FORMAT_UNSPECIFIED: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_MP4: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_ANIMATED_GIF: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_H264: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_H265: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_VP9: _ClassVar[VideoEncodingFormat]
    VIDEO_ENCODING_FORMAT_AV1: _ClassVar[VideoEncodingFormat]
TARGET_TYPE_UNSPECIFIED: TargetType
TARGET_TYPE_FILE: TargetType
TARGET_TYPE_FOLDER: TargetType
ASSOCIATION_FAILURE_KIND_UNSPECIFIED: AssociationFailureKind
ASSOCIATION_FAILURE_KIND_RETRYABLE: AssociationFailureKind
ASSOCIATION_FAILURE_KIND_PERMANENT: AssociationFailureKind
PROCESSOR_IDENTITY_UNSPECIFIED: ProcessorIdentity
PROCESSOR_IDENTITY_IMAGE_TO_IMAGE: ProcessorIdentity
PROCESSOR_IDENTITY_VIDEO_TO_IMAGE: ProcessorIdentity
PROCESSOR_IDENTITY_VIDEO_TO_VIDEO: ProcessorIdentity
PROCESSOR_IDENTITY_USD_TO_IMAGE: ProcessorIdentity
PROCESSOR_IDENTITY_USD_TO_VIDEO: ProcessorIdentity
IMAGE_ENCODING_FORMAT_UNSPECIFIED: ImageEncodingFormat
IMAGE_ENCODING_FORMAT_JPEG: ImageEncodingFormat
IMAGE_ENCODING_FORMAT_PNG: ImageEncodingFormat
IMAGE_ENCODING_FORMAT_GIF: ImageEncodingFormat
IMAGE_ENCODING_FORMAT_WEBP: ImageEncodingFormat
TRANSFORM_TYPE_UNSPECIFIED: TransformType
TRANSFORM_TYPE_SQUARE: TransformType
TRANSFORM_TYPE_SCALE_BY_WIDTH: TransformType
TRANSFORM_TYPE_SCALE_BY_HEIGHT: TransformType
TRANSFORM_TYPE_CROP: TransformType
TRANSFORM_TYPE_FIT: TransformType
TRANSFORM_TYPE_SCALE_AND_CROP: TransformType
TRANSFORM_TYPE_THUMBNAIL: TransformType
TRANSFORM_TYPE_RESIZE: TransformType
CROP_STRATEGY_UNSPECIFIED: CropStrategy
CROP_STRATEGY_CENTER: CropStrategy
CROP_STRATEGY_TOP: CropStrategy
CROP_STRATEGY_BOTTOM: CropStrategy
CROP_STRATEGY_LEFT: CropStrategy
CROP_STRATEGY_RIGHT: CropStrategy
CROP_STRATEGY_TOP_LEFT: CropStrategy
CROP_STRATEGY_TOP_RIGHT: CropStrategy
CROP_STRATEGY_BOTTOM_LEFT: CropStrategy
CROP_STRATEGY_BOTTOM_RIGHT: CropStrategy
CROP_STRATEGY_SMART: CropStrategy
THUMBNAIL_SPECIFICATION_TYPE_UNSPECIFIED: ThumbnailSpecificationType
THUMBNAIL_SPECIFICATION_TYPE_IMAGE_TO_IMAGE: ThumbnailSpecificationType
FRAME_SELECT_STRATEGY_UNSPECIFIED: FrameSelectStrategy
FRAME_SELECT_STRATEGY_AUTO: FrameSelectStrategy
FRAME_SELECT_STRATEGY_TIMECODE: FrameSelectStrategy
VIDEO_ENCODING_FORMAT_UNSPECIFIED: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_MP4: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_ANIMATED_GIF: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_H264: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_H265: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_VP9: VideoEncodingFormat
VIDEO_ENCODING_FORMAT_AV1: VideoEncodingFormat

class Resource(_message.Message):
    __slots__ = ("resource_address", "resource_identity")
    RESOURCE_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    RESOURCE_IDENTITY_FIELD_NUMBER: _ClassVar[int]
    resource_address: str
    resource_identity: str
    def __init__(self, resource_address: _Optional[str] = ..., resource_identity: _Optional[str] = ...) -> None: ...

class ImageToImageSpecification(_message.Message):
    __slots__ = ("processor_identity", "encoding_format", "width", "height", "transform_type", "crop_strategy", "quality", "preserve_aspect_ratio")
    PROCESSOR_IDENTITY_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FORMAT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    TRANSFORM_TYPE_FIELD_NUMBER: _ClassVar[int]
    CROP_STRATEGY_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    PRESERVE_ASPECT_RATIO_FIELD_NUMBER: _ClassVar[int]
    processor_identity: ProcessorIdentity
    encoding_format: ImageEncodingFormat
    width: int
    height: int
    transform_type: TransformType
    crop_strategy: CropStrategy
    quality: int
    preserve_aspect_ratio: bool
    def __init__(self, processor_identity: _Optional[_Union[ProcessorIdentity, str]] = ..., encoding_format: _Optional[_Union[ImageEncodingFormat, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., transform_type: _Optional[_Union[TransformType, str]] = ..., crop_strategy: _Optional[_Union[CropStrategy, str]] = ..., quality: _Optional[int] = ..., preserve_aspect_ratio: _Optional[bool] = ...) -> None: ...

class ManualSpecification(_message.Message):
    __slots__ = ("width", "height", "encoding_format")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FORMAT_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    encoding_format: ImageEncodingFormat
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., encoding_format: _Optional[_Union[ImageEncodingFormat, str]] = ...) -> None: ...

class ThumbnailSpecification(_message.Message):
    __slots__ = ("image_to_image", "manual")
    IMAGE_TO_IMAGE_FIELD_NUMBER: _ClassVar[int]
    MANUAL_FIELD_NUMBER: _ClassVar[int]
    image_to_image: ImageToImageSpecification
    manual: ManualSpecification
    def __init__(self, image_to_image: _Optional[_Union[ImageToImageSpecification, _Mapping]] = ..., manual: _Optional[_Union[ManualSpecification, _Mapping]] = ...) -> None: ...

class AssociateThumbnailRequest(_message.Message):
    __slots__ = ("thumbnail", "association_target", "target_type", "specification")
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATION_TARGET_FIELD_NUMBER: _ClassVar[int]
    TARGET_TYPE_FIELD_NUMBER: _ClassVar[int]
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    thumbnail: Resource
    association_target: Resource
    target_type: TargetType
    specification: ThumbnailSpecification
    def __init__(self, thumbnail: _Optional[_Union[Resource, _Mapping]] = ..., association_target: _Optional[_Union[Resource, _Mapping]] = ..., target_type: _Optional[_Union[TargetType, str]] = ..., specification: _Optional[_Union[ThumbnailSpecification, _Mapping]] = ...) -> None: ...

class AssociateThumbnailResponse(_message.Message):
    __slots__ = ("thumbnail", "association_target", "success", "error_message", "failure_kind")
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATION_TARGET_FIELD_NUMBER: _ClassVar[int]
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_KIND_FIELD_NUMBER: _ClassVar[int]
    thumbnail: Resource
    association_target: Resource
    success: bool
    error_message: str
    failure_kind: AssociationFailureKind
    def __init__(self, thumbnail: _Optional[_Union[Resource, _Mapping]] = ..., association_target: _Optional[_Union[Resource, _Mapping]] = ..., success: _Optional[bool] = ..., error_message: _Optional[str] = ..., failure_kind: _Optional[_Union[AssociationFailureKind, str]] = ...) -> None: ...

class DisassociateThumbnailRequest(_message.Message):
    __slots__ = ("association_target", "target_type", "thumbnail")
    ASSOCIATION_TARGET_FIELD_NUMBER: _ClassVar[int]
    TARGET_TYPE_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    association_target: Resource
    target_type: TargetType
    thumbnail: Resource
    def __init__(self, association_target: _Optional[_Union[Resource, _Mapping]] = ..., target_type: _Optional[_Union[TargetType, str]] = ..., thumbnail: _Optional[_Union[Resource, _Mapping]] = ...) -> None: ...

class DisassociateThumbnailResponse(_message.Message):
    __slots__ = ("succeeded", "failed")
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    succeeded: _containers.RepeatedCompositeFieldContainer[DisassociateResult]
    failed: _containers.RepeatedCompositeFieldContainer[DisassociateResult]
    def __init__(self, succeeded: _Optional[_Iterable[_Union[DisassociateResult, _Mapping]]] = ..., failed: _Optional[_Iterable[_Union[DisassociateResult, _Mapping]]] = ...) -> None: ...

class DisassociateResult(_message.Message):
    __slots__ = ("thumbnail", "error_message")
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    thumbnail: Resource
    error_message: str
    def __init__(self, thumbnail: _Optional[_Union[Resource, _Mapping]] = ..., error_message: _Optional[str] = ...) -> None: ...

class CreateThumbnailsRequest(_message.Message):
    __slots__ = ("resource_address", "specifications")
    RESOURCE_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SPECIFICATIONS_FIELD_NUMBER: _ClassVar[int]
    resource_address: str
    specifications: _containers.RepeatedCompositeFieldContainer[ThumbnailSpecification]
    def __init__(self, resource_address: _Optional[str] = ..., specifications: _Optional[_Iterable[_Union[ThumbnailSpecification, _Mapping]]] = ...) -> None: ...

class CreateThumbnailsResponse(_message.Message):
    __slots__ = ("failed", "succeeded")
    FAILED_FIELD_NUMBER: _ClassVar[int]
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    failed: _containers.RepeatedCompositeFieldContainer[CreateThumbnailFailure]
    succeeded: _containers.RepeatedCompositeFieldContainer[CreateThumbnailSuccess]
    def __init__(self, failed: _Optional[_Iterable[_Union[CreateThumbnailFailure, _Mapping]]] = ..., succeeded: _Optional[_Iterable[_Union[CreateThumbnailSuccess, _Mapping]]] = ...) -> None: ...

class CreateThumbnailFailure(_message.Message):
    __slots__ = ("specification", "error_message")
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    ERROR_MESSAGE_FIELD_NUMBER: _ClassVar[int]
    specification: ThumbnailSpecification
    error_message: str
    def __init__(self, specification: _Optional[_Union[ThumbnailSpecification, _Mapping]] = ..., error_message: _Optional[str] = ...) -> None: ...

class CreateThumbnailSuccess(_message.Message):
    __slots__ = ("specification", "thumbnail")
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    specification: ThumbnailSpecification
    thumbnail: Resource
    def __init__(self, specification: _Optional[_Union[ThumbnailSpecification, _Mapping]] = ..., thumbnail: _Optional[_Union[Resource, _Mapping]] = ...) -> None: ...

class GetThumbnailsRequest(_message.Message):
    __slots__ = ("association_target_resource_address", "specification", "width", "height", "encoding_format", "transform_type", "crop_strategy")
    ASSOCIATION_TARGET_RESOURCE_ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ENCODING_FORMAT_FIELD_NUMBER: _ClassVar[int]
    TRANSFORM_TYPE_FIELD_NUMBER: _ClassVar[int]
    CROP_STRATEGY_FIELD_NUMBER: _ClassVar[int]
    association_target_resource_address: str
    specification: ThumbnailSpecificationType
    width: int
    height: int
    encoding_format: ImageEncodingFormat
    transform_type: TransformType
    crop_strategy: CropStrategy
    def __init__(self, association_target_resource_address: _Optional[str] = ..., specification: _Optional[_Union[ThumbnailSpecificationType, str]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., encoding_format: _Optional[_Union[ImageEncodingFormat, str]] = ..., transform_type: _Optional[_Union[TransformType, str]] = ..., crop_strategy: _Optional[_Union[CropStrategy, str]] = ...) -> None: ...

class GetThumbnailsResponse(_message.Message):
    __slots__ = ("thumbnails",)
    THUMBNAILS_FIELD_NUMBER: _ClassVar[int]
    thumbnails: _containers.RepeatedCompositeFieldContainer[GetThumbnailsThumbnailEntry]
    def __init__(self, thumbnails: _Optional[_Iterable[_Union[GetThumbnailsThumbnailEntry, _Mapping]]] = ...) -> None: ...

class GetThumbnailsThumbnailEntry(_message.Message):
    __slots__ = ("target_type", "association_target", "thumbnail", "specification", "create_time")
    TARGET_TYPE_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATION_TARGET_FIELD_NUMBER: _ClassVar[int]
    THUMBNAIL_FIELD_NUMBER: _ClassVar[int]
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    target_type: TargetType
    association_target: Resource
    thumbnail: Resource
    specification: _struct_pb2.Struct
    create_time: str
    def __init__(self, target_type: _Optional[_Union[TargetType, str]] = ..., association_target: _Optional[_Union[Resource, _Mapping]] = ..., thumbnail: _Optional[_Union[Resource, _Mapping]] = ..., specification: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., create_time: _Optional[str] = ...) -> None: ...
