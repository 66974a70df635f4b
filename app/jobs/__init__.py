"""Turns as jobs: stored before they are acknowledged, worked on by any replica, and delivered by their channel."""

from app.jobs.allowance import Overloaded, RateLimited, TokenCap
from app.jobs.queue import Jobs
from app.jobs.records import Ask, Channel, Choose, Decide, Failure, Job, Ticket, Work

__all__ = [
    "Ask",
    "Channel",
    "Choose",
    "Decide",
    "Failure",
    "Job",
    "Jobs",
    "Overloaded",
    "RateLimited",
    "Ticket",
    "TokenCap",
    "Work",
]
