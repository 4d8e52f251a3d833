import pytest

from apps.launcher.layout import Layout
from ml_backend.running import Service


@pytest.mark.parametrize(
    ("layout", "label_studio", "dashboard"),
    [
        (Layout(), "http://127.0.0.1:8080", "http://127.0.0.1:8081"),
        (Layout("10.1.2.3", 9000), "http://10.1.2.3:9000", "http://10.1.2.3:9001"),
        (Layout("fd00::5"), "http://[fd00::5]:8080", "http://[fd00::5]:8081"),
        (Layout("0.0.0.0", url="Geo.example.org"), "http://geo.example.org:8080", "http://geo.example.org:8081"),
        (Layout(url="https://label.example.org:443/"), "https://label.example.org", "http://127.0.0.1:8081"),
        (Layout(url="https://a.org", dashboard_url="https://a.org:8443"), "https://a.org", "https://a.org:8443"),
    ],
)
def test_people_are_given_addresses_that_they_can_use_and_the_backend_stays_home(layout, label_studio, dashboard):
    assert (layout.addresses.public_label_studio, layout.addresses.public_dashboard) == (label_studio, dashboard)
    assert layout.bound(Service.BACKEND) == "127.0.0.1"
    assert layout.reachable_backends == [f"http://127.0.0.1:{layout.first_port + 2}"]


def test_any_name_will_do_on_a_network_until_one_is_given():
    assert Layout("0.0.0.0").allowed_hosts == ["*"] and "0.0.0.0" not in str(Layout("0.0.0.0").addresses)
    assert Layout("0.0.0.0", url="geo.example.org").allowed_hosts == ["127.0.0.1", "localhost", "geo.example.org"]
    assert Layout("0.0.0.0", dashboard_url="https://board.example.org").allowed_hosts == ["*"]
    assert Layout().allowed_hosts == ["127.0.0.1", "localhost"]
