import time


def wait_until(condition, what="the condition", timeout=60.0, interval=0.02):
    """Poll until `condition()` is truthy and return its value."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout:g} s for {what}")
        time.sleep(interval)
    return result
