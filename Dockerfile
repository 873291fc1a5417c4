FROM python:3.11-slim
COPY pyproject.toml constraints.txt README.md /source/
COPY planted /source/planted
COPY service /source/service
COPY worker /source/worker
COPY examples /source/examples
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home planted
USER planted
# Another kind of CPU than the builder's compiles its own kernels when it starts.
RUN planted compile
ENTRYPOINT ["planted"]
