import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from thumbnails.pb import fileobject_service_pb2 as pb
from thumbnails.pb import fileobject_service_pb2_grpc as services

# gRPC reads its trust roots once, so each case needs a process of its own.
STAT = """
import sys
from thumbnails.clients.channel import open_channel
from thumbnails.clients.credentials import CallerToken
from thumbnails.clients.storage import Storage
print(Storage(open_channel(sys.argv[1]), CallerToken("t"), 30).identity_of("s3://b/a"))
"""


class OneObject(services.FileObjectServiceServicer):
    def Stat(self, request, context):
        return pb.StatResponse(resource_info={"resource_identity": {"encoded_identity": "v1"}})


def self_signed():
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=loopback")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private, builder.sign(key, hashes.SHA256()).public_bytes(pem)


@pytest.mark.parametrize("is_trusted", [True, False])
def test_an_https_endpoint_uses_tls_and_checks_the_certificate(tmp_path, is_trusted):
    key, certificate = self_signed()
    server = grpc.server(ThreadPoolExecutor(1))
    services.add_FileObjectServiceServicer_to_server(OneObject(), server)
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([(key, certificate)]))
    server.start()
    roots = tmp_path / "roots.pem"
    roots.write_bytes(certificate if is_trusted else self_signed()[1])
    environment = os.environ | {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(roots)}
    result = subprocess.run(
        [sys.executable, "-c", STAT, f"https://127.0.0.1:{port}"],
        env=environment,
        capture_output=True,
        text=True,
    )
    server.stop(0)
    if is_trusted:
        assert result.stdout == "v1\n"
    else:
        assert "RpcFailure: UNAVAILABLE" in result.stderr
