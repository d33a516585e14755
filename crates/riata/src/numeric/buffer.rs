//! Zeroed, aligned storage for large arrays.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::{MatMut, MatRef};
use memmap2::MmapMut;

use super::simd::{Octet, Pack};

/// From this size on, huge pages are worth asking for: faulting in small ones costs more than a pass over the data.
const MAPPED_BYTES: usize = 4 << 20;

enum Store {
    Heap(Vec<Octet>),
    Mapped(MmapMut),
}

/// An array that starts on a cache line.
pub struct Buffer<T> {
    store: Store,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let lines = (len * size_of::<T>()).div_ceil(size_of::<Octet>());
        let bytes = lines * size_of::<Octet>();
        let store = match (bytes >= MAPPED_BYTES).then(|| MmapMut::map_anon(bytes)) {
            Some(Ok(map)) => {
                #[cfg(target_os = "linux")]
                let _only_a_hint = map.advise(memmap2::Advice::HugePage);
                Store::Mapped(map)
            }
            _ => Store::Heap(vec![Octet::ZERO; lines]),
        };
        Self { store, len, item: PhantomData }
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len);
        copy.copy_from_slice(self);
        copy
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.store {
            Store::Heap(lines) => &cast_slice(lines)[..self.len],
            Store::Mapped(map) => &cast_slice(map)[..self.len],
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.store {
            Store::Heap(lines) => &mut cast_slice_mut(lines)[..self.len],
            Store::Mapped(map) => &mut cast_slice_mut(map)[..self.len],
        }
    }
}

/// A column-major matrix that can grow in place.
#[derive(Clone)]
pub struct Grid {
    values: Buffer<f64>,
    stride: usize,
    rows: usize,
    columns: usize,
}

impl Default for Grid {
    fn default() -> Self {
        Self::zeroed(0, 0)
    }
}

impl Grid {
    pub fn zeroed(rows: usize, columns: usize) -> Self {
        let stride = padded(rows);
        Self { values: Buffer::zeroed(stride * columns), stride, rows, columns }
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.stride..][..self.rows]
    }

    #[inline(always)]
    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        &mut self.values[column * self.stride..][..self.rows]
    }

    /// All values, and the distance between columns.
    #[inline(always)]
    pub fn flat(&self) -> (&[f64], usize) {
        (&self.values, self.stride)
    }

    #[inline(always)]
    pub fn flat_mut(&mut self) -> (&mut [f64], usize) {
        (&mut self.values, self.stride)
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values[..self.stride * self.columns], self.stride, self.columns)
            .subrows(0, self.rows)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut self.values[..self.stride * self.columns], self.stride, self.columns)
            .subrows_mut(0, self.rows)
    }

    /// Makes a square matrix `size` wide. Entries that stay keep their values; new ones are arbitrary.
    pub fn resize_square(&mut self, size: usize) {
        self.reserve_square(size, size + size / 2);
        (self.rows, self.columns) = (size, size);
    }

    /// Makes room for a square matrix of `size` that will never be wider than `most`.
    pub fn reserve_square(&mut self, size: usize, most: usize) {
        if size > self.stride || size * self.stride > self.values.len() {
            // Fresh memory costs more than the copying, so growth comes in few steps.
            let room = if 4 * size >= most { most.max(size) } else { 2 * size };
            let mut larger = Self { rows: self.rows, columns: self.columns, ..Self::zeroed(room, room) };
            (0..self.columns).for_each(|column| larger.column_mut(column).copy_from_slice(self.column(column)));
            *self = larger;
        }
    }

    /// Keeps these rows and columns of a square matrix, given in rising order.
    pub fn retain_square(&mut self, kept: &[usize]) {
        let (values, stride) = self.flat_mut();
        for (column, &old_column) in kept.iter().enumerate() {
            for (row, &old_row) in kept.iter().enumerate() {
                values[column * stride + row] = values[old_column * stride + old_row];
            }
        }
        self.resize_square(kept.len());
    }

    /// Copies entries across the diagonal: to `(i, j)` from `(j, i)`, for each `j` in `columns` and `i` in `rows(j)`.
    pub fn mirror(&mut self, columns: std::ops::Range<usize>, rows: impl Fn(usize) -> std::ops::Range<usize>) {
        const BLOCK: usize = 32;
        let size = self.rows;
        let (values, stride) = self.flat_mut();
        for first_row in (0..size).step_by(BLOCK) {
            for column in columns.clone() {
                let rows = rows(column);
                for row in rows.start.max(first_row)..rows.end.min(first_row + BLOCK) {
                    values[column * stride + row] = values[row * stride + column];
                }
            }
        }
    }
}

/// An odd number of whole cache lines, so that columns are aligned and do not compete for cache sets.
pub fn padded(len: usize) -> usize {
    len.next_multiple_of(8) | 8
}
