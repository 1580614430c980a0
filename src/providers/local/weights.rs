//! Reads single tensors, or single rows of them, from a safetensors file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ndarray::{Array1, Array2};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use super::unfit;
use crate::error::Result;

const _: () = assert!(cfg!(target_endian = "little"), "weights are read in the file's byte order");

pub struct Weights {
    path: PathBuf,
    file: Mutex<File>,
    index: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> std::io::Result<Self> {
            let mut file = File::open(path)?;
            let mut header_length = [0; 8];
            file.read_exact(&mut header_length)?;
            let header = std::io::BufReader::new((&file).take(u64::from_le_bytes(header_length)));
            let index: Metadata = serde_json::from_reader(header)?;
            let data_start = u64::from_le_bytes(header_length).saturating_add(8);
            if file.metadata()?.len().checked_sub(data_start) != Some(index.data_len() as u64) {
                return Err(std::io::Error::other("it is not as long as its header says"));
            }
            Ok(Self { path: path.to_owned(), file: Mutex::new(file), index, data_start })
        };
        open().map_err(|error| unfit(path, error))
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        self.numbers(name, length, 0..1).map(Array1::from)
    }

    /// Some rows of a matrix that has `width` columns.
    pub fn rows(&self, name: &str, width: usize, rows: Range<usize>) -> Result<Array2<f32>> {
        Array2::from_shape_vec((rows.len(), width), self.numbers(name, width, rows)?)
            .map_err(|error| unfit(&self.path, error))
    }

    fn numbers(&self, name: &str, width: usize, rows: Range<usize>) -> Result<Vec<f32>> {
        let tensor = self.index.info(name).filter(|tensor| {
            let holds_rows = tensor.shape.iter().product::<usize>() >= rows.end.saturating_mul(width);
            tensor.dtype == Dtype::F32 && tensor.shape.last() == Some(&width) && holds_rows
        });
        let tensor =
            tensor.ok_or_else(|| unfit(&self.path, format!("it has no float32 `{name}` of the right shape")))?;
        let start = self.data_start + (tensor.data_offsets.0 + rows.start * width * size_of::<f32>()) as u64;
        let mut numbers = vec![0.0; rows.len() * width];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let read =
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut numbers)));
        read.map(|()| numbers).map_err(|error| unfit(&self.path, error))
    }
}
