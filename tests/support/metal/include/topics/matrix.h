// Matrices of `C` columns and `R` rows.
#pragma once

namespace __msl {

template <class T, int C, int R> struct matrix {
    using Column = vec<T, R>;
    Column columns[C];

    matrix() = default;
    template <class... Columns, when<sizeof...(Columns) == C> = 0>
    matrix(Columns... given) : columns{given...} {}
    template <class U> explicit matrix(matrix<U, C, R> other) {
        for (int c = 0; c < C; c++) columns[c] = Column(other[c]);
    }

    Column& operator[](ulong c) { return c < C ? columns[c] : (__builtin_trap(), columns[0]); }
    const Column& operator[](ulong c) const { return const_cast<matrix&>(*this)[c]; }

    friend matrix operator+(matrix a, matrix b) {
        for (int c = 0; c < C; c++) a[c] += b[c];
        return a;
    }
    friend matrix operator-(matrix a, matrix b) { return a + b * T(-1); }
    friend matrix operator*(T factor, matrix a) { return a * factor; }
    friend matrix operator*(matrix a, T factor) {
        for (Column& column : a.columns) column *= factor;
        return a;
    }
    friend Column operator*(matrix a, vec<T, C> b) {
        Column result(0);
        for (int c = 0; c < C; c++) result += a[c] * b[c];
        return result;
    }
    friend vec<T, C> operator*(Column a, matrix b) { return b.transposed() * a; }
    template <int K> friend matrix<T, K, R> operator*(matrix a, matrix<T, K, C> b) {
        matrix<T, K, R> result;
        for (int k = 0; k < K; k++) result[k] = a * b[k];
        return result;
    }

    matrix<T, R, C> transposed() const {
        matrix<T, R, C> result;
        for (int c = 0; c < C; c++)
            for (int r = 0; r < R; r++) result[r][c] = columns[c][r];
        return result;
    }
};

}

#define __MATRIX_NAME(R, C, T) \
    using T##C##x##R = __msl::matrix<T, C, R>; namespace metal { using ::T##C##x##R; }
#define __MATRIX_NAMES(T, C) __FOR_SIZES(__MATRIX_NAME, C, T)
__FOR_FLOATS(__MATRIX_NAMES, 2) __FOR_FLOATS(__MATRIX_NAMES, 3) __FOR_FLOATS(__MATRIX_NAMES, 4)

namespace metal {

template <class T, int C, int R> __msl::matrix<T, R, C> transpose(__msl::matrix<T, C, R> a) {
    return a.transposed();
}

template <class T> T determinant(__msl::matrix<T, 2, 2> a) {
    return a[0][0] * a[1][1] - a[1][0] * a[0][1];
}

// Expands along the first row.
template <class T, int N> T determinant(__msl::matrix<T, N, N> a) {
    T result = 0;
    for (int skipped = 0; skipped < N; skipped++) {
        __msl::matrix<T, N - 1, N - 1> minor;
        for (int c = 0; c < N - 1; c++)
            for (int r = 0; r < N - 1; r++) minor[c][r] = a[c + (c >= skipped)][r + 1];
        result += (skipped % 2 ? -1 : 1) * a[skipped][0] * determinant(minor);
    }
    return result;
}

}
