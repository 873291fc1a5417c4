"""Celery, as the carrier of disposable hints.

A job's record in Redis is the truth, and a message only says "look at this job". Celery's own
redelivery can lose a task or run it twice, so it is switched off; leases and the reaper do that.
"""

import logging
import ssl
from collections.abc import Sequence

from celery import Celery

from planted_worker.logs import log
from planted_worker.store.lanes import queue_name

TASK = "planted.work"


class Queue:
    def __init__(self, redis_url: str) -> None:
        broker = redis_url
        if redis_url.startswith("unix://"):
            broker = redis_url.replace("unix://", "redis+socket://").replace("db=", "virtual_host=")
        self.app = Celery("planted", broker=broker, set_as_current=False)
        self.app.conf.update(
            accept_content=["json"],
            task_serializer="json",
            task_ignore_result=True,
            task_publish_retry=False,
            broker_connection_max_retries=None,
            broker_connection_retry_on_startup=True,
            broker_channel_error_retry=True,
            broker_pool_limit=50,
            broker_use_ssl=broker.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
            broker_transport_options={
                "ack_emulation": False,
                "priority_steps": [0],
                "socket_timeout": 5,
                "socket_connect_timeout": 2,
                "max_retries": 0,
            },
            worker_disable_prefetch=True,
            worker_prefetch_multiplier=1,
            worker_enable_prefetch_count_reduction=False,
            worker_enable_remote_control=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            worker_proc_alive_timeout=60,
            worker_lost_wait=0.1,
            worker_hijack_root_logger=False,
            worker_redirect_stdouts=False,
        )

    def send(self, hint: Sequence[bytes] | None) -> None:
        """Publish the message that a script has asked for, if it has."""
        if not hint:
            return
        job, generation, lane = (part.decode() for part in hint)
        try:
            self.app.send_task(TASK, (job, generation), queue=queue_name(lane), ignore_result=True)
        except Exception as error:  # whatever went wrong, the reaper will send it again
            log("message not sent", logging.WARNING, job_id=job, cause=str(error))
