"""An API process as a real child, and clients for both of its transports."""

import grpc
import httpx

from tests.support.processes import THUMBNAILS, Process
from thumbnails.pb import thumbnail_service_pb2 as pb
from thumbnails.pb.thumbnail_service_pb2_grpc import ThumbnailServiceStub

THUMBNAILS_PATH, ASSOCIATIONS_PATH = "/v1alpha/thumbnails", "/v1alpha/associations"


def api_environment(platform, **variables):
    return platform.environment(
        **{"BIND_HOST": "127.0.0.1", "PORT": 0, "GRPC_PORT": "127.0.0.1:0", **variables}
    )


class Api:
    """Keywords are environment variables, over those that connect it to the platform."""

    def __init__(self, platform, command=(*THUMBNAILS, "api"), cwd=None, **variables):
        self.platform = platform
        self.process = Process(command, api_environment(platform, **variables), cwd)

    def __enter__(self):
        try:
            self.port = self.process.wait_for_log("[HTTP] Server listening on")["port"]
        except BaseException:
            self.process.close()
            raise
        self.url = f"http://127.0.0.1:{self.port}"
        self.grpc_endpoint = f"127.0.0.1:{self.process.logs('[GRPC] Server listening on')[0]['port']}"
        self.http = httpx.Client(
            base_url=self.url, headers=self.platform.authorization, timeout=60, trust_env=False, verify=False
        )
        self.channel = self.platform.channel(self.grpc_endpoint)
        return self

    def __exit__(self, *error):
        self.http.close()
        self.channel.close()
        self.process.__exit__(*error)

    def rpc(self, method, metadata=None, **fields):
        call = getattr(ThumbnailServiceStub(self.channel), method)
        metadata = self.platform.authorization if metadata is None else metadata
        return call(getattr(pb, f"{method}Request")(**fields), metadata=metadata, timeout=60)

    def refusal(self, method, **fields):
        """The status and text with which a call fails."""
        try:
            reply = self.rpc(method, **fields)
        except grpc.RpcError as error:
            return error.code(), error.details()
        raise AssertionError(f"{method} succeeded: {reply}")

    def create(self, address, *specifications):
        wrapped = [{"image_to_image": specification} for specification in specifications]
        return self.http.post(THUMBNAILS_PATH, json={"resource_address": address, "specifications": wrapped})

    def get(self, address, **filters):
        return self.http.get(
            THUMBNAILS_PATH, params={"association_target_resource_address": address, **filters}
        )

    def listed(self, address, **filters):
        return self.get(address, **filters).raise_for_status().json()["thumbnails"]

    def associate(self, body):
        return self.http.post(ASSOCIATIONS_PATH, json=body)

    def disassociate(self, target, thumbnail, **more):
        query = {
            "association_target_resource_address": target,
            "thumbnail_resource_address": thumbnail,
            **more,
        }
        return self.http.delete(ASSOCIATIONS_PATH, params=query)
