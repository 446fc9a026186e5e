# Serves the general model, with no PyTorch. See docs/deploying.md.
FROM python:3.11-slim

RUN --mount=target=/source,rw \
    pip install --no-cache-dir -r /source/requirements-tagging.txt \
    && pip install --no-cache-dir --no-deps /source

RUN useradd --create-home latticener
USER latticener
WORKDIR /home/latticener

# On another kind of processor than the builder's, the server compiles them again as it starts.
ENV NUMBA_CACHE_DIR=/home/latticener/kernels
RUN python -c "import latticener, latticener.serve.answers as answers; answers.warm_up(latticener.load())"

EXPOSE 8000
ENTRYPOINT ["latticener", "serve", "--host", "0.0.0.0"]
CMD ["general"]
