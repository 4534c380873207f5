"""A certificate authority, and a Kafka and a MariaDB that serve its certificates."""

from pathlib import Path

from confluent_kafka.admin import (
    AdminClient,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from stack.base import HOST, private_folder
from stack.kafka import TIMEOUT_S, Kafka
from stack.mariadb import MariaDb
from stack.process import run_to_end

KAFKA_USER, KAFKA_PASSWORD = "crosstalk", "kafka-s3cret"
# The same address as HOST, under a name that no certificate has and that needs no look-up.
OTHER_NAME = "127.1"

LISTENERS = """
listeners={listeners},CONTROLLER://{host}:{controller_port}
advertised.listeners={listeners}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location={identity}
ssl.truststore.type=PEM
ssl.truststore.location={authority}
listener.name.ssl.ssl.client.auth=required
listener.name.sasl_ssl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=\
  org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={scram}
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={scram}
"""


class Authority:
    def __init__(self, folder):
        self._folder = private_folder(folder)
        self.file, self._key = self._make("authority", "keyUsage=critical,keyCertSign")

    def issue(self, name, alternative=f"IP:{HOST}"):
        """The paths of a certificate and of its key."""
        signer = ["-CA", self.file, "-CAkey", self._key, "-addext", "basicConstraints=CA:FALSE"]
        return self._make(name, f"subjectAltName={alternative}", *signer)

    def _make(self, name, extension, *options):
        certificate, key = (self._folder / f"{name}.{suffix}" for suffix in ("pem", "key"))
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        subject = ["-subj", f"/O={self._folder.name}/CN={name}", "-addext", extension]
        files = ["-out", certificate, "-keyout", key]
        run_to_end([*request.split(), *subject, *files, *options], self._folder)
        return str(certificate), str(key)


class SecureKafka(Kafka):
    """SSL asks for a client's certificate. The test's own clients use the plain listener."""

    def __init__(self, folder, ports, authority):
        super().__init__(folder, ports.take(), ports.take())
        self.ports = {"PLAINTEXT": self.port, "SSL": ports.take(), "SASL_SSL": ports.take()}
        self._authority = authority

    def add_scram_user(self):
        admin = AdminClient(self._client_settings())
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            info = ScramCredentialInfo(mechanism, 4096)
            change = UserScramCredentialUpsertion(KAFKA_USER, info, KAFKA_PASSWORD.encode())
            admin.alter_user_scram_credentials([change])[KAFKA_USER].result(TIMEOUT_S)

    def _prepare(self):
        properties = super()._prepare()
        identity = self.folder / "identity.pem"
        identity.write_text("".join(Path(p).read_text() for p in self._authority.issue("kafka")))
        more = LISTENERS.format(
            listeners=",".join(f"{name}://{HOST}:{port}" for name, port in self.ports.items()),
            host=HOST,
            controller_port=self._controller_port,
            identity=identity,
            authority=self._authority.file,
            user=KAFKA_USER,
            password=KAFKA_PASSWORD,
            scram="org.apache.kafka.common.security.scram.ScramLoginModule required;",
        )
        properties.write_text(properties.read_text() + more)  # The later of two lines counts.
        return properties


class SecureMariaDb(MariaDb):
    def __init__(self, folder, ports, authority):
        super().__init__(folder, ports.take(), "mysql-s3cret")
        self._authority = authority

    def _command(self):
        certificate, key = self._authority.issue("mariadb")
        tls = [f"--ssl-ca={self._authority.file}", f"--ssl-cert={certificate}", f"--ssl-key={key}"]
        return [*super()._command(), *tls]
