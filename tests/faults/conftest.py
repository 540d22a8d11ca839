"""Options of the fault run."""


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=1, help="picks the faults and the load")
    parser.addoption("--fault-count", type=int, default=18, help="each takes about five seconds")
