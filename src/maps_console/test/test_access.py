"""The console's secret, and its link as a QR code."""

import re

import cv2
import numpy as np
import pytest

from maps_console.access import SECRET_FILE, access_for, qr_code


def secret(folder, **how):
    return access_for("192.0.2.7", 8765, folder, **how).secret


def test_the_qr_code_holds_the_link(tmp_path):
    link = access_for("192.0.2.7", 8765, tmp_path).link
    lines = re.sub(r"\x1b\[[\d;]+m", "", qr_code(link)).splitlines()
    light = [[letter in halves for letter in line] for line in lines for halves in ("█▀", "█▄")]
    picture = 255 * np.array(light, np.uint8).repeat(8, 0).repeat(8, 1)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == link


def test_the_secret_is_private_and_lasts_until_a_new_one_is_asked_for(tmp_path):
    first = secret(tmp_path)
    assert (tmp_path / SECRET_FILE).stat().st_mode & 0o777 == 0o600
    assert secret(tmp_path) == first != secret(tmp_path, new_secret=True)


@pytest.mark.parametrize("flaw", ["readable", "short", "linked"])
def test_a_stored_secret_that_others_could_know_is_replaced(tmp_path, flaw):
    known, path, other = secret(tmp_path), tmp_path / SECRET_FILE, tmp_path / "other"
    if flaw == "readable":
        path.chmod(0o644)
    elif flaw == "short":
        path.write_text(known := "abc")
    else:
        path.symlink_to(path.rename(other))
    assert known != secret(tmp_path) == path.read_text().strip()
    assert flaw != "linked" or other.read_text().strip() == known


def test_an_ipv6_address_is_bracketed_in_the_link(tmp_path):
    assert access_for("2001:DB8:0::1", 80, tmp_path).link.startswith("http://[2001:db8::1]:80/?secret=")
