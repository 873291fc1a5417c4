/* A solver as a program. It reads a DIMACS graph, drops the vertex of least degree until a clique
 * is left (the first phase of Feige and Ron's algorithm), and prints that clique.
 *
 *     cc -O2 -o peel examples/solvers/peel.c
 *     planted sweep examples/clique-success.json --command 'peel=./peel {file}'
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
    size_t n, m, u, v;
    if (!file || fscanf(file, "p edge %zu %zu", &n, &m) != 2) {
        fputs("expected a DIMACS graph\n", stderr);
        return 1;
    }

    /* Vertices are numbered from 1. */
    char *is_edge = calloc(n + 1, n + 1);
    char *is_dropped = calloc(n + 1, 1);
    size_t *degree = calloc(n + 1, sizeof *degree);
    if (!is_edge || !is_dropped || !degree) {
        fputs("out of memory\n", stderr);
        return 1;
    }
    while (fscanf(file, " e %zu %zu", &u, &v) == 2) {
        is_edge[u * (n + 1) + v] = is_edge[v * (n + 1) + u] = 1;
        degree[u]++;
        degree[v]++;
    }

    for (size_t left = n; left > 0; left--) {
        size_t least = 0;
        for (v = 1; v <= n; v++)
            if (!is_dropped[v] && (!least || degree[v] < degree[least])) least = v;
        if (degree[least] == left - 1) break;
        is_dropped[least] = 1;
        for (v = 1; v <= n; v++) degree[v] -= is_edge[least * (n + 1) + v];
    }

    for (v = 1; v <= n; v++)
        if (!is_dropped[v]) printf("%zu ", v);
    putchar('\n');
    return 0;
}
