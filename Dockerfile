FROM python:3.11-slim-bookworm

# The libraries come first, so that a change to Normsmith does not install them again.
# A build sees no GPU, so torch is its CPU build. For the CUDA one: --build-arg NORMSMITH_TORCH_INDEX=none
ARG NORMSMITH_TORCH_INDEX
COPY requirements.txt constraints.txt /src/
COPY deploy/install_libraries.py /src/deploy/
RUN PIP_NO_CACHE_DIR=1 python /src/deploy/install_libraries.py
COPY . /src
RUN pip install --no-cache-dir --no-deps /src

RUN useradd --create-home normsmith && install --directory --owner=normsmith /data /cache /backups
USER normsmith
ENV NORMSMITH_HOME=/data NORMSMITH_CACHE=/cache HF_HOME=/cache/huggingface
VOLUME ["/data", "/cache", "/backups"]
EXPOSE 8000
ENTRYPOINT ["normsmith"]
CMD ["serve", "--host=0.0.0.0", "--no-browser"]
