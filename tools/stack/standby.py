"""Second copies of the controller and the manager, on the same machine as the first."""

from collections.abc import Callable

from stack.base import HOST
from stack.daemon import CONTROLLER, MANAGER, Daemon
from stack.deployment import Deployment


def define_standby_controller(stack: Deployment, spare_port: Callable[[], int]) -> Daemon:
    """Call it before any daemon starts, so that all are told of both."""
    own = {name: spare_port() for name in ("controller.link_port", "controller.http_port")}
    for hosts, port in (("host", "controller.link_port"), ("http_host", "controller.http_port")):
        stack.settings[f"controller.{hosts}"] = f"{HOST}:{stack.ports[port]}, {HOST}:{own[port]}"
    return stack.define(CONTROLLER, own, "standby-controller")


def define_standby_manager(stack: Deployment, spare_port: Callable[[], int]) -> Daemon:
    return stack.define(MANAGER, {"app.port": spare_port()}, "standby-manager")


def leads(daemon: Daemon) -> bool:
    return daemon.request("/leader").status == 200
