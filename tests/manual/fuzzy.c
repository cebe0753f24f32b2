/* A student's program, from the manual's equations. The test fills in the words in capitals. */
#include <stdio.h>
#include <stdlib.h>

enum { n = 6 };
double d[n][n] = DISTANCES, a[n][n], net[n][n];

int main(void) {
    for (int i = 0; i < n; i++)
        for (int x = 0; x < n; x++)
            a[i][x] = 1e-10 * rand() / RAND_MAX;
    for (int iteration = 0; iteration < 800; iteration++) {
        PRINT_LOOP
        double total = 0;
        for (int i = 0; i < n; i++)
            for (int x = 0; x < n; x++)
                total += a[i][x];
        for (int i = 0; i < n; i++)
            for (int x = 0; x < n; x++) {
                net[i][x] = total / (n * n);
                for (int k = 0; k < n; k++) {
                    double neighbours = a[(i + n - 1) % n][k] + a[(i + 1) % n][k];
                    net[i][x] -= (a[k][x] + a[i][k] + d[x][k] * neighbours) / n;
                }
            }
        for (int i = 0; i < n; i++)
            for (int x = 0; x < n; x++)
                a[i][x] += (a[i][x] + 1.0 / (n - 1)) * (1 - a[i][x]) * net[i][x];
    }
    return 0;
}
