"""FileFolderService and CapabilitiesService: what there is to browse."""

import os
from collections.abc import Iterator
from pathlib import Path

from thumbnails.local.rpc import Code, Refusal, require
from thumbnails.local.storage import addresses
from thumbnails.local.storage.addresses import ROOTS, Place
from thumbnails.local.storage.disk import Disk
from thumbnails.local.storage.replies import in_pages, resource_info
from thumbnails.pb import capabilities_pb2 as capabilities
from thumbnails.pb import filefolder_service_pb2 as pb

_Page = tuple[list[pb.FolderAddress], list[tuple[Place, os.stat_result]]]


class FolderService:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def _pages(self, address: pb.FolderAddress) -> Iterator[_Page]:
        folder = addresses.parse(address.uri).place
        if not self._disk.is_folder(folder):
            raise Refusal(Code.NOT_FOUND, "there is no folder at this address")
        for page in in_pages(self._disk.children(folder)):
            subfolders = [pb.FolderAddress(uri=place.folder_address) for place, status in page if not status]
            yield subfolders, [(place, status) for place, status in page if status]

    def list_stat(self, request: pb.ListStatRequest) -> Iterator[pb.ListStatResponse]:
        for subfolders, files in self._pages(request.folder):
            entries = [
                pb.ListItem(resource_address=place.address, resource_info=resource_info(place, status))
                for place, status in files
            ]
            yield pb.ListStatResponse(subfolder_addresses=subfolders, entries=entries)

    def list(self, request: pb.ListRequest) -> Iterator[pb.ListResponse]:
        for subfolders, files in self._pages(request.folder):
            names = [place.address for place, _ in files]
            yield pb.ListResponse(subfolder_addresses=subfolders, sub_resource_addresses=names)

    def create_folder(self, request: pb.CreateFolderRequest) -> pb.CreateFolderResponse:
        folder = addresses.parse(request.folder.uri).place
        Path(self._disk.path_of(folder)).mkdir(parents=True, exist_ok=True)
        return pb.CreateFolderResponse()

    def delete_folder(self, request: pb.DeleteFolderRequest) -> pb.DeleteFolderResponse:
        folder = addresses.parse(request.folder.uri).place
        require(folder.path, "a root cannot be deleted")
        if self._disk.is_folder(folder):
            Path(self._disk.entry_path_of(folder)).rmdir()
        return pb.DeleteFolderResponse()

    def get_folder_mode(self, request: pb.GetFolderModeRequest) -> pb.GetFolderModeResponse:
        addresses.parse(request.folder.uri)
        return pb.GetFolderModeResponse(folder_mode=pb.FOLDER_MODE_NATIVE)


class CapabilitiesService:
    def list_services(self, request: object) -> capabilities.ListServicesResponse:
        reply = capabilities.ListServicesResponse()
        for name in ("capabilities", "filefolder", "fileobject"):
            reply.services.add(service_name=name, service_versions=["v1alpha", "v1beta"])
        reply.services.add(service_name="metadata", service_versions=["v1alpha"])
        return reply

    def list_top_level_addresses(self, request: object) -> capabilities.ListTopLevelAddressesResponse:
        items = [capabilities.TopLevelAddressEntry(top_level_address=root) for root in ROOTS]
        return capabilities.ListTopLevelAddressesResponse(items=items)

    def list_routes(self, request: object) -> capabilities.ListRoutesResponse:
        items = [capabilities.Route(wildcard_pattern=f"{root}**") for root in ROOTS]
        return capabilities.ListRoutesResponse(items=items)
